"""From a graph to its statistics."""
