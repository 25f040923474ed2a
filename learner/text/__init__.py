"""Tokens, numbers and abbreviations."""
