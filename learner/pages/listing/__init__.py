"""A listing page's records and pager."""
