"""The model file: an npz archive with a JSON header. docs/model-file.md gives the layout."""
