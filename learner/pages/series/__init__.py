"""Names and values from a series of detail pages."""
