"""A posterior in plain words and HTML, for notebooks and for the report."""
