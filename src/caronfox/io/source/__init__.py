"""From pairs of labels, whatever held them, to a `Graph`."""
