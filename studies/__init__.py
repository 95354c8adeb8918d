"""Long statistical studies of the library, whose results the docs show."""
