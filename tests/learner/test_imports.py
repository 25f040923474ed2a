import subprocess
import sys


def test_reading_and_crawling_load_no_fitter():
    code = "import sys, learner.api, crawler.spiders.listing; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
