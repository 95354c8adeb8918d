"""Where the parts of a plan go: to memory, or to a folder of shards."""
