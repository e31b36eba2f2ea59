"""What a result saves: its table in a chosen format, and the folder that takes its files."""
