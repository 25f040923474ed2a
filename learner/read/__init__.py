"""The one reader, from a page to typed values. docs/architecture.md traces it."""
