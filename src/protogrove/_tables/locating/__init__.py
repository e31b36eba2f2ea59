"""Finding the table in a grid of cells."""
