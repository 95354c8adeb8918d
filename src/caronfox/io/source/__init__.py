"""What all readers share: from bytes to text, and from pairs of labels to a `Graph`."""
