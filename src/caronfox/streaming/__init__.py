"""Generators that write shards, in bounded memory."""
