"""The structure of pages: records, pagers and templates."""
