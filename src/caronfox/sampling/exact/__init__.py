"""The generator with no truncation: a plan, then blocks, then tiles."""
