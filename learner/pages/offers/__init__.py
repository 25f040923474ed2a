"""Removes a site's template from its detail pages, and keeps the offer."""
