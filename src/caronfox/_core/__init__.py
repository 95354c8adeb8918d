"""What every layer needs and none owns: types, checks, seeds, compiling, workers and files."""
