"""A run, and each site's state in it."""
