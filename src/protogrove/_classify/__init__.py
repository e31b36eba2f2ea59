"""The classifiers, one to a file, with label markers and the choice of rows to label."""
