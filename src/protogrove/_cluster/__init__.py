"""The clusterers, one to a file."""
