"""The knowledge base's folder. docs/kb.md describes its files."""
