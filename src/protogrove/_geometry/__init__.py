"""Neighbors, principal components and a projection, for all who need them."""
