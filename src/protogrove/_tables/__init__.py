"""Reading a table from a file, and writing results."""
