"""From a file's bytes to a grid of cells, or to a table where the format has types."""
