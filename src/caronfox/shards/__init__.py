"""Graphs past memory: a folder of shards, written in bounded memory and read as a stream."""
