"""The format of a folder of shards."""
