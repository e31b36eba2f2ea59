"""Sources of rows: an array, a streamed file, a Dask collection."""
