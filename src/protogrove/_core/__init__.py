"""What all estimators and writers share."""
