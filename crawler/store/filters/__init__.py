"""The filter language of `find`, watches and the web page. docs/alerts.md describes it."""
