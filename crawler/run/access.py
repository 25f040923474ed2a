"""What a site's requests carry to be let in. Secrets come from the environment, and go to their own site alone."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header

from learner.core.errors import UserError
from learner.core.secrets import Secrets
from learner.core.urls import site_of, without_login
from learner.kb.domain import Site

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PARAMETER = re.compile(rf"(?:(?<=[?&;])([^=&;?#]+)=)?{_VARIABLE.pattern}")


@dataclass
class Access:
    """A site that is started on https gets its headers and cookies on https only."""

    scheme: str
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    proxy: str = ""
    secrets: Secrets = field(default_factory=Secrets)

    def is_safe_for(self, url: str) -> bool:
        return url.startswith((f"{self.scheme}:", "https:"))


def accesses(sites: list[Site]) -> dict[str, Access]:
    """By site. The settings of a site's start URLs add up."""
    found: dict[str, Access] = {}
    for site in sites:
        parts = urlsplit(site.url)
        if site.pages and not re.search(r"(?<!\$)\{(?:page|offset)\}", site.pages):
            raise UserError(f'{site_of(site.url)}: pages needs {{page}} or {{offset}}, as in "/cars?p={{page}}"')
        access = found.setdefault(site_of(site.url), Access(parts.scheme))
        access.scheme = max(access.scheme, parts.scheme)
        for address in (without_login(site.url), site.pages):
            access.secrets.add_written(address)
            for parameter, name in _PARAMETER.findall(address):
                access.secrets.add(with_secrets(f"${{{name}}}", site), name, parameter)
        if parts.username is not None:
            user, password = (with_secrets(unquote(each or ""), site) for each in (parts.username, parts.password))
            access.headers["Authorization"] = basic_auth_header(user, password, "utf-8").decode()
        for own, given in ((access.headers, site.headers), (access.cookies, site.cookies)):
            own |= {name: with_secrets(value, site).strip() for name, value in given.items()}
            if broken := [name for name in given if re.search(r"[\r\n\0]", name + own[name])]:
                raise UserError(f"{site_of(site.url)}: the value of {broken[0]!r} has a line break")
        access.proxy = with_secrets(site.proxy, site) or access.proxy
        if access.proxy and not access.proxy.startswith(("http://", "https://")):
            raise UserError(f"{site_of(site.url)}: a proxy is http:// or https:// and a host")
    return found


def with_secrets(text: str, site: Site) -> str:
    """Only for what the user wrote. A crawled address must never name a variable."""

    def value(found: re.Match[str]) -> str:
        if not (secret := os.environ.get(found[1])):
            raise UserError(f"{site_of(site.url)} needs the environment variable {found[1]}, which is not set")
        return secret

    return _VARIABLE.sub(value, text)
