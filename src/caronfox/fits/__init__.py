"""`Fit`, and how one is made, saved and opened."""
