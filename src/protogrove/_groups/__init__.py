"""Finding the real groups in a sample: the steps of `TreeClustering`."""
