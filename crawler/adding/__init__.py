"""`add`: a trial crawl of a site, which keeps it if rows come."""
