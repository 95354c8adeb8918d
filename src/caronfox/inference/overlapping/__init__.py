"""Overlapping communities: each node splits its weight into shares. See docs/communities.md."""
