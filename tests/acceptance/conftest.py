import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(scope="session")
def released():
    """The sites that the first release crawled."""
    return SimpleNamespace(**runpy.run_path(RELEASED / "sites.py"), archive=RELEASED / "format-1.tar.xz")


@pytest.fixture
def web(serve, monkeypatch):
    """A loopback proxy that answers for any host, from its `pages` by whole URL."""
    proxy = serve({})
    monkeypatch.setenv("http_proxy", proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    return proxy
