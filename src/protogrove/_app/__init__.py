"""The front in a browser: requests in, one call on a session, JSON out."""
