"""XML formats, read one record at a time."""
