"""The weights and counts by which free text is read."""
