"""The labelling loop: which rows to ask about, how far to trust the result, and when to stop."""
