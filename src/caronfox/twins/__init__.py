"""Twins: learn a `Profile`, grow it into a `Plan`, and give the parts to memory or to shards."""
