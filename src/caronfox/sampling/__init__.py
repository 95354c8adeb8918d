"""From a measure to a graph."""
