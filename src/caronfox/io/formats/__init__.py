"""The formats that declare their own layout."""
