"""The installed `framecrawl` program: `scrapy` with this project's settings, in any folder."""

import os


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "crawler.settings"
    from scrapy.cmdline import execute

    execute()
