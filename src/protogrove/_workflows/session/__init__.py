"""Work on one table that lasts: labels given one by one, kept on disk, and learned from."""
