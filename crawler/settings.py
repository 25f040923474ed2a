import os

# Scrapy's cookie middleware would otherwise fetch the public suffix list from the internet.
os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")
# Our arrays are small: more threads would only spin, and cost each start tens of milliseconds.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

BOT_NAME = "framecrawl"
USER_AGENT = "framecrawl/0.1 (listing crawler)"
DEFAULT_DB = "framecrawl.db"

SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"

ITEM_PIPELINES = {"crawler.pipelines.store.StorePipeline": 300}
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "crawler.middlewares.scope.ScopeMiddleware": 50,
    # Responses reach these two after decompression and redirects, and before a retry.
    "crawler.middlewares.conditional.ConditionalMiddleware": 565,
    "crawler.middlewares.manners.MannersMiddleware": 570,
    "crawler.middlewares.samples.SampleMiddleware": 950,
}

# Speed: parts of Scrapy that cost time at each request, or at each start, and do nothing for these spiders.
SPIDER_MIDDLEWARES = {
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
    "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
}
# Even when off, these import a server.
EXTENSIONS = {"scrapy.extensions.remote_control.RemoteControl": None, "scrapy.extensions.telnet.TelnetConsole": None}
WARN_ON_GENERATOR_RETURN_VALUE = False
DOWNLOADER_STATS = False  # Each site's health is counted instead.

# Politeness
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = BOT_NAME
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 1.0
DOWNLOAD_DELAY = 1.0
CONCURRENT_REQUESTS_PER_DOMAIN = 2

# Safety: no listening ports, no local files, no unchecked certificates, no unbounded downloads.
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False
DOWNLOAD_HANDLERS = dict.fromkeys(("data", "file", "ftp", "s3"))
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 32 * 1024 * 1024
DOWNLOAD_TIMEOUT = 60
# A slower `meta refresh` reloads a page that is meant to be read.
METAREFRESH_MAXDELAY = 6
# Listing pages of one start URL.
MAX_LISTING_PAGES = 10_000
# Other hosts from which a rendered site may load scripts and data, such as "cdn.example.com" or "*.example.com".
RENDER_HOSTS: list[str] = []
FEED_EXPORTERS = {"csv": "crawler.exporters.TextOnlyCsvExporter"}
FEED_EXPORT_ENCODING = "utf-8"

# Each site's failures are reported once, in the summary. `-L DEBUG` brings Scrapy's own log back.
LOG_LEVEL = "INFO"
LOG_FORMAT = "%(message)s"
LOG_FORMATTER = "crawler.logs.QuietFormatter"
LOG_LEVELS = {
    "scrapy": "ERROR",
    "scrapy.downloadermiddlewares.robotstxt": "CRITICAL",
    "scrapy-playwright": "ERROR",
    "py.warnings": "ERROR",
    "filelock": "WARNING",
}
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"
