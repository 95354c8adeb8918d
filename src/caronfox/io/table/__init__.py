"""What all tables share: rows of fields, and which columns hold the ids."""
