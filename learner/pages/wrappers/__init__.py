"""Wrappers by example: XPath induced from what the DOM paths of marked values share."""
