"""Finds known fields on a site that has no wrapper, from their profiles on other sites."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import log, log1p
from statistics import fmean, median

from rapidfuzz import fuzz, process

from learner.core.folding import plain
from learner.core.weights import shared_weights
from learner.pages.wrappers.induction import Example, induce
from learner.pages.wrappers.profiles import Profile, digit_share, is_alone
from learner.pages.wrappers.slots import Slot, Survey, stems
from learner.pages.wrappers.wrapper import Wrapper, first_value

MIN_COVERAGE = 0.2
MAX_CELLS = 8  # Of a slot's texts, those compared with the known values.
# A repair knows the site's own labels and values, so the right slot scores well and a weak one is another thing.
SURE, CLEAR_LEAD = 2.0, 1.5
MOSTLY = 0.7
GROUP = "slot"
_TOKENS = re.compile(r"[^\W\d_]+|[^\w\s]")


class Sought:
    """A field, known by its names and its profiles."""

    def __init__(self, names: Iterable[str], profiles: Sequence[Profile]) -> None:
        self.profiles = profiles
        self.names = [stems(name) for name in names]
        self.labels = [stems(label) for profile in profiles for label in profile.labels]
        self.hints = frozenset(hint for profile in profiles for hint in profile.hints)
        values = sorted({value for profile in profiles for value in profile.values})
        self.keys = frozenset(map(plain, values))
        self.shapes = sorted(set(map(_shape, values)))
        self.tokens = Counter(token for value in values for token in _tokens(value))
        self.trigrams = frozenset(gram for value in values for gram in _trigrams(value))
        # Marks that most of a site's values carry, such as a currency sign or a unit.
        self.marks = [
            {t for t in self.tokens if 2 * sum(t in _tokens(v) for v in p.values) > len(p.values) > 1} for p in profiles
        ]
        self.lengths = [median(log(len(value)) for value in profile.values) for profile in profiles]
        self.digits = [fmean(map(digit_share, profile.values)) for profile in profiles]
        self.in_title = fmean(profile.in_title for profile in profiles)
        self.leads_title = fmean(profile.leads_title for profile in profiles)
        self.headline = fmean(profile.headline for profile in profiles)
        self.of_text = cache(self._of_text)

    def features(self, slot: Slot) -> dict[str, float]:
        """Each is about 0 to 1."""
        by_text = [self.of_text(cell.text) for cell in slot.cells[:MAX_CELLS]]
        return {name: fmean(each[name] for each in by_text) for name in by_text[0]} | self._of_place(slot)

    def _of_text(self, text: str) -> dict[str, float]:
        tokens, grams = _tokens(text), _trigrams(text)
        nearest = process.extractOne(_shape(text), self.shapes, scorer=fuzz.ratio)
        return {
            "known value": plain(text) in self.keys,
            "known words": sum(token in self.tokens for token in tokens if token.isalpha()) / max(1, len(tokens)),
            "known spelling": len(grams & self.trigrams) / max(1, len(grams)),
            "usual marks": max((len(marks & tokens) / len(marks) for marks in self.marks if marks), default=0),
            "like shape": (nearest[1] / 100 if nearest else 0) ** 2,
            "other length": min(abs(log(len(text) or 1) - length) for length in self.lengths),
            "other digit share": min(abs(digit_share(text) - share) for share in self.digits),
            "names the field": _overlap(stems(text), self.names) > 0.6,
        }

    def _of_place(self, slot: Slot) -> dict[str, float]:
        label, first = stems(slot.label), slot.cells[0]
        named, seen = _overlap(label, self.names), _overlap(label, self.labels)
        words = frozenset().union(*self.names)
        subject = max(self.leads_title, self.headline)
        several = len(slot.survey.pages) > 1
        return {
            "label names it": named,
            "label seen before": seen,
            "label is its name": label in self.names,
            "label holds its name": any(name and (name <= label or (label and label <= name)) for name in self.names),
            "in summary": slot.in_summary * slot.variety,
            "repeated": slot.repeated * slot.variety,
            "foreign label": bool(slot.label) * (not max(named, seen)) * subject,
            "named after it": max(
                _overlap(stems(slot.after), self.names),
                _overlap(stems(slot.after), [stems(profile.after) for profile in self.profiles]) / 2,
            ),
            "attribute names it": max(bool(words & hints) / (1 + up) for up, hints in enumerate(slot.hints)),
            "attribute seen before": _overlap(slot.hints[0] or slot.hints[-1], [self.hints]),
            "in title as before": self.in_title * slot.in_title,
            "in title unlike before": (1 - self.in_title) * slot.leads_title,
            "leads title as before": subject * slot.leads_title,
            "headline as before": subject * (1 if "h1" in slot.tags else 0.5 * ("h2" in slot.tags)),
            "headline unlike before": (1 - subject) * ("h1" in slot.tags),
            "is the title": "title" in slot.tags,
            "other variety": several * min(abs(slot.variety - profile.variety) for profile in self.profiles),
            "constant": several and not slot.variety,
            "missing": 1 - slot.coverage,
            "far from the subject": fmean(log1p(abs(c.place - slot.survey.subjects[c.page])) for c in slot.cells) / 5,
            "late in a series": log1p(first.ordinal) / 3 * (not max(named, seen)),
            "in furniture": slot.is_furniture,
            "joined": first.joined,
            "bias": 1,
        }


def _overlap(words: frozenset[str], others: Iterable[frozenset[str]]) -> float:
    return max((2 * len(words & other) / (len(words) + len(other)) for other in others if other), default=0.0)


def _tokens(text: str) -> set[str]:
    return set(_TOKENS.findall(text.casefold()))


def _trigrams(text: str) -> set[str]:
    padded = f" {re.sub(r'[0-9]', '0', text.casefold())} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}


def _shape(text: str) -> str:
    """ "Audi A4, $9,500" gives "Aa A9, $9,999"."""
    shape = "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    return re.sub(r"a+", "a", re.sub(r"AA+", "AA", shape))


def candidates(survey: Survey) -> list[Slot]:
    return [slot for slot in survey.slots if slot.coverage >= MIN_COVERAGE]


def find_fields(
    survey: Survey, sought: Mapping[str, Sought], own: Mapping[str, Profile] | None = None
) -> dict[str, list[Wrapper]]:
    """Wrappers for the fields that have a convincing slot. A slot goes to the field that it fits best.

    A repair gives the site's `own` profiles. Then the page must identify the slot, and no other nearly as good.
    """
    slots = candidates(survey)
    weights = shared_weights("transfer")
    scores = (
        (weights.score(GROUP, each.features(slot)), name, slot)
        for name, each in sought.items()
        for slot in slots
        if own is None or (name in own and _is_identified(slot, each.names, own[name]))
    )
    scored = sorted((entry for entry in scores if entry[0] >= 0), key=lambda entry: -entry[0])
    taken: dict[tuple[int, int], str] = {}
    found: dict[str, list[Wrapper]] = {}
    for score, name, slot in scored:
        rivals = [taken[cell.page, cell.place] for cell in slot.cells if (cell.page, cell.place) in taken]
        # Two fields share a text only if they did on a labelled site.
        if name in found or (2 * len(rivals) > len(slot.cells) and not sought[name].keys & sought[rivals[0]].keys):
            continue
        close = (other for merit, field, other in scored if field == name and merit > score - CLEAR_LEAD)
        if own is not None and (score < SURE or any(map(slot.differs_from, close))):
            found[name] = []
            continue
        examples = [Example(survey.pages[cell.page], [cell.text], cell.element) for cell in slot.cells]
        wrappers = induce(examples, name)
        if own is not None and not _give_only(wrappers, slot):
            found[name] = []
        elif wrappers:
            found[name] = wrappers
            taken |= {(cell.page, cell.place): name for cell in slot.cells}
    return {name: wrappers for name, wrappers in found.items() if wrappers}


def _give_only(wrappers: list[Wrapper], slot: Slot) -> bool:
    """Whether they give the slot's text or nothing, on each page of the sample."""
    keys = {cell.page: plain(cell.text) for cell in slot.cells}
    values = (first_value(wrappers, page.page) for page in slot.survey.pages)
    return all(value is None or plain(value[0]) == keys.get(number) for number, value in enumerate(values))


def _is_identified(slot: Slot, names: Sequence[frozenset[str]], taught: Profile) -> bool:
    """Whether the page says that the slot is the field. Values that look right are not enough: a neighbour's do too."""
    if taught.in_title >= MOSTLY and slot.in_title < 1 - MOSTLY:
        return False
    if taught.leads_title >= MOSTLY:
        return slot.leads_title >= MOSTLY
    label = stems(slot.label)
    if label and (label in names or (slot.is_labelled and label in map(stems, taught.labels))):
        return True
    is_named = any(name and name <= (label or slot.hints[0]) for name in names)
    # "Our price" may be the price, but so might "List price", unless the page has never had a second amount.
    return is_named and (taught.alone and is_alone(slot, taught.likeness) if taught.likeness.numeric else not label)
