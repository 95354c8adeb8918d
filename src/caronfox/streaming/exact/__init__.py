"""The exact generator, with a disk between its blocks and its tiles."""
