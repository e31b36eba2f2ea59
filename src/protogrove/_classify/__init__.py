"""The classifiers: the published methods, and the recommended one."""
