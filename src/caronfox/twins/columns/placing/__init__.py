"""Which real node each node of a wiring takes after, and which real rows each of its pairs."""
