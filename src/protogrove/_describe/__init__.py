"""What sets a group of rows apart, in words and colors."""
