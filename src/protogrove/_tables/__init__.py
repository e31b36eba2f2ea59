"""Reading a table from a file, choosing its columns, and writing results."""
