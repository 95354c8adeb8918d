"""What a column becomes. A treatment is one file here, and one name in `choice`."""
