"""From a graph or a table to the bytes of a file."""
