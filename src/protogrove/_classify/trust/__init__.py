"""How far to trust a classifier that has few labels. Arrays in, figures out."""
