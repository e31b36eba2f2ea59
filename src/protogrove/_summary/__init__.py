"""The printed summary of each kind of result."""
