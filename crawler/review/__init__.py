"""The local web page. docs/review.md describes it."""
