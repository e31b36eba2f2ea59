"""The recommended classifier, its steps, and the choice of rows to label."""
