"""Writing a table: one file a format, listed in `formats`."""
