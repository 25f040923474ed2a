"""The wrappers and profiles of labelled sites, and their form in the learned folder."""

import json
import tomllib
from dataclasses import asdict, dataclass, field

import tomli_w

from learner.core.errors import UserError
from learner.kb.migrations import Files
from learner.pages.shapes import Shape
from learner.pages.wrappers.profiles import Profile
from learner.pages.wrappers.wrapper import Wrapper

WRAPPERS, PROFILES = "wrappers.toml", "profiles.json"
HEADING = """# By site, kind of page and field. The first wrapper that finds a value gives it.
# An edit holds until the next `learn`; a selector in domain.toml holds for good.
"""
Wrappers = dict[str, list[Wrapper]]


@dataclass
class Taught:
    """What one kind of page of one site taught."""

    wrappers: Wrappers = field(default_factory=dict)
    profiles: dict[str, Profile] = field(default_factory=dict)
    shape: Shape = frozenset()


# By site, then "detail" or "listing". A site's further templates are numbered, as in "detail-2".
TaughtSites = dict[str, dict[str, Taught]]
DETAIL, LISTING = "detail", "listing"


def lessons(sites: TaughtSites, kind: str, site: str | None = None) -> list[Taught]:
    """Of one site, or of all."""
    chosen = sites.values() if site is None else [sites.get(site, {})]
    return [taught for kinds in chosen for name, taught in kinds.items() if name.startswith(kind)]


def dump_sites(sites: TaughtSites) -> Files:
    blocks, profiles = [HEADING], dict[str, dict[str, object]]()
    for site, kind, taught in (
        (site, kind, kinds[kind]) for site, kinds in sorted(sites.items()) for kind in sorted(kinds)
    ):
        for name, wrappers in sorted(taught.wrappers.items()):
            header = ".".join(tomli_w.dumps({key: 0}).removesuffix(" = 0\n") for key in (site, kind, name))
            for wrapper in wrappers:
                lines = (f"{key} = {_quoted(text)}\n" for key, text in wrapper.as_table().items())
                blocks.append(f"[[{header}]]\n{''.join(lines)}")
        described = {name: asdict(profile) for name, profile in taught.profiles.items()}
        profiles.setdefault(site, {})[kind] = {"fields": described, "shape": " ".join(sorted(taught.shape))}
    return {
        WRAPPERS: "\n".join(blocks),
        PROFILES: json.dumps(profiles, indent=1, sort_keys=True, ensure_ascii=False) + "\n",
    }


def _quoted(text: str) -> str:
    """Without escapes where TOML allows, so that it can be pasted as it is."""
    if "\\" in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return tomli_w.dumps({"a": text}).removeprefix("a = ").removesuffix("\n")


def load_sites(files: Files) -> TaughtSites:
    wrappers, profiles = files.get(WRAPPERS, ""), files.get(PROFILES, "{}")
    sites: TaughtSites = {}
    try:
        for site, kinds in json.loads(profiles).items():
            for kind, known in kinds.items():
                described = {name: Profile(**profile) for name, profile in known["fields"].items()}
                sites.setdefault(site, {})[kind] = Taught({}, described, frozenset(known["shape"].split()))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise UserError(f"the learned {PROFILES} is damaged ({error}); learn again") from None
    try:
        for site, kinds in tomllib.loads(wrappers).items():
            for kind, fields in kinds.items():
                if kind.partition("-")[0] not in (DETAIL, LISTING):
                    raise ValueError(f'expected [["{site}".{DETAIL}.FIELD]] or {LISTING}, not {kind!r}')
                taught = sites.setdefault(site, {}).setdefault(kind, Taught())
                taught.wrappers = {n: [Wrapper(**table).checked() for table in each] for n, each in fields.items()}
    except (ValueError, TypeError, AttributeError, UserError) as error:
        raise UserError(f"the learned {WRAPPERS}: {error}; mend it or learn again") from None
    return sites
