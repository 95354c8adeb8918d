"""How close a twin is to its graph."""
