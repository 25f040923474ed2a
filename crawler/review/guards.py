"""What keeps other web sites, and crawled HTML, away from the user's data."""

from urllib.parse import urlsplit

from flask import Flask, Response, request

LOOPBACK = "127.0.0.1"
# Any port will do, since a tunnel may change it. Any other name may be a site's own, pointed at this machine.
HOSTS = (LOOPBACK, "localhost")
OWN_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# The same origin lets the Mark page see clicks inside the frame; the frame itself runs nothing.
CRAWLED_POLICY = (
    "default-src 'none'; style-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'; "
    "sandbox allow-same-origin"
)
HEADERS = {
    "Content-Security-Policy": OWN_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With "no-referrer", browsers would send our own forms with the origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def guard(app: Flask) -> None:
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)


def allow_pictures(response: Response, origins: list[str]) -> Response:
    sources = " ".join(["img-src 'self'", *origins])
    response.headers["Content-Security-Policy"] = OWN_POLICY.replace("img-src 'self'", sources)
    return response


def _refuse_strangers() -> Response | None:
    if urlsplit(f"//{request.host}").hostname not in HOSTS:
        return _refusal(f"This page answers only at {' and '.join(HOSTS)}.")
    if request.method not in ("GET", "HEAD") and request.origin != f"http://{request.host}":
        return _refusal("Changes are taken only from this page itself.")
    # A link from elsewhere may open the page in a tab of its own, where that site cannot see it.
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and (
        request.headers.get("Sec-Fetch-Dest") != "document"
    ):
        return _refusal("Other sites may not load this page.")
    return None


def _refusal(reason: str) -> Response:
    """Plain text, since the usual error page names the user's knowledge bases."""
    return Response(reason, 403, mimetype="text/plain")


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
