"""Runs the program as a user does, and measures the whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

FRAMECRAWL = Path(sys.executable).with_name("framecrawl")
UNTHROTTLED = "-s DOWNLOAD_DELAY=0 -s AUTOTHROTTLE_ENABLED=0 -s CONCURRENT_REQUESTS_PER_DOMAIN=8 -L WARNING".split()


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(*command: object, folder: Path, output: str = os.devnull) -> Cost:
    began = time.monotonic()
    with (folder / output).open("w") as out, (folder / "errors").open("w") as errors:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{(folder / 'errors').read_text()}")
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def framecrawl(*arguments: object, folder: Path, output: str = os.devnull) -> Cost:
    return measure(FRAMECRAWL, *arguments, folder=folder, output=output)


def crawl(spider: str, url: str, folder: Path, db: str = "framecrawl.db") -> Cost:
    places = ["-a", "kb=kb/cars", "-a", f"start={url}", "-a", f"db={db}"]
    return framecrawl("crawl", spider, *places, *UNTHROTTLED, folder=folder)
