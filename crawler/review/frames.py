"""Frames: what finds each field in free text, the words that weigh on it, and a box to try an ad."""

import re
from collections import Counter
from collections.abc import Mapping

from flask import Blueprint, render_template, request

from crawler.review.highlights import stretches
from crawler.review.project import colours, project
from crawler.store.display import amount
from crawler.store.layout import Row
from learner.ads.reader import Verdict
from learner.core.fields import Field
from learner.core.folding import fold
from learner.core.languages import foreign_to, prose_languages, spoken
from learner.core.locales import ENGLISH
from learner.core.numbers import read_number
from learner.core.tokens import key_of
from learner.core.weights import Weights
from learner.frames.language import Frame, Subframe
from learner.frames.syntax import write_frame
from learner.kb.folder import KnowledgeBase

routes = Blueprint("frames", __name__)
WORDS_SHOWN, CUES_SHOWN, REASONS_SHOWN, RIVALS_SHOWN = 6, 8, 4, 3
EXAMPLES_TRIED = 300
LEAST_CUE = 0.7  # In log-odds: it doubles or halves them.
# A word right beside a value counts under both features of its side.
SIDES = {"before it": ("left", "before"), "after it": ("right", "after")}
_IS_WORD = re.compile(r"[^\W\d]{2}").match
_NUMBERS = re.compile(r"\d(?:[\d,.]*\d)?").findall


@routes.route("/frames", methods=["GET", "POST"])
def show() -> str:
    kb, ad = project.kb, request.form.get("ad", "").replace("\r", "")
    weights, examples = Weights.sum_of(*kb.model.weights.values()), kb.model.examples().values()
    fields = []
    for field in kb.fields:
        seen = sum((Counter(by_field.get(field.name, {})) for by_field in examples), Counter[str]())
        commonest = [text for text, _ in seen.most_common(EXAMPLES_TRIED)]
        frames = [
            {"frame": frame, "example": _example(kb, frame, commonest), "own": frame in kb.own_frames}
            for frame in sorted((*kb.own_frames, *kb.model.frames), key=lambda frame: -frame.certainty)
            if frame.field == field.name
        ]
        fields += [{"field": field, "frames": frames, "cues": _cues(weights.get(field.name, {}))}] * field.in_prose
    return render_template(
        "frames.html",
        fields=fields if kb.framed else [],
        ad=ad,
        tried=_tried(kb, ad) if ad.strip() and kb.framed else None,
        colours=colours([field.name for field in kb.fields]),
        describe=_described,
        source=write_frame,
    )


def _tried(kb: KnowledgeBase, ad: str) -> Row:
    # A reader keeps state between its calls, so this request has its own.
    reader = kb.model.reader(kb.fields, kb.own_frames)
    records, verdicts = reader.read(ad), sorted(reader.explain(ad), key=lambda v: (v.outcome != "chosen", -v.certainty))
    return {
        "stretches": stretches(ad, {name: unit.span for name, unit in records[0].items() if unit.span}),
        "records": [{name: amount(unit.value, unit.measures) for name, unit in units.items()} for units in records],
        "verdicts": [verdict for field in kb.fields for verdict in _of(field, verdicts)],
        "reasons": REASONS_SHOWN,
    }


def _of(field: Field, verdicts: list[Verdict]) -> list[Verdict]:
    return [each for each in verdicts if each.field == field.name and each.outcome != "agrees"][:RIVALS_SHOWN]


def _cues(weights: Mapping[str, Mapping[str, float]]) -> list[tuple[str, str, list[tuple[str, float]]]]:
    """For and against, on each side: the heaviest words."""
    found: list[tuple[str, str, list[tuple[str, float]]]] = []
    negators = (word for code in prose_languages() for word in spoken(code).words("negators"))
    general = set(map(fold, (*foreign_to(ENGLISH), *negators)))
    for verdict, sign in (("For", 1), ("Against", -1)):
        for side, features in SIDES.items():
            total = Counter[str]()
            for feature in features:
                total.update({word: sign * weight for word, weight in weights.get(feature, {}).items()})
            heavy = [(word, float(sign * n)) for word, n in total.most_common() if n >= LEAST_CUE and _IS_WORD(word)]
            # Negations, and each language's word for the same cue, would crowd out the rest.
            heavy = [cue for cue in heavy if cue[0] not in general] or heavy
            found += [(verdict, side, heavy[:CUES_SHOWN])] * bool(heavy)
    return found


def _example(kb: KnowledgeBase, frame: Frame, seen: list[str]) -> str:
    """A text that the frame matches, made of the commonest that it was learned from."""
    parts = [_instance(kb, subframe, seen) for subframe in frame.subframes if not subframe.optional]
    return re.sub(r"(?<=[^\w\s]) (?=\d)", "", " ".join(parts))


def _instance(kb: KnowledgeBase, subframe: Subframe, seen: list[str]) -> str:
    if words := [word for word in subframe.instances if word]:
        if subframe.value is not None:  # Another spelling shows more than the value's own.
            return next((word for word in words if not key_of(word).startswith(key_of(str(subframe.value)))), words[0])
        spelled = {key_of(word): word for word in words}
        parts = (key_of(part) for text in seen for part in (text, *re.findall(r"[^\W\d]+|[^\w\s]", text)))
        return next((spelled[part] for part in parts if part in spelled), words[0])
    if not any(pattern.function in ("any_number", "any_digit") for pattern in subframe.patterns):
        lists = (kb.model.lists.get(pattern.database or "", {}) for pattern in subframe.patterns)
        return next(iter([*seen, *(value for listed in lists for value in listed.values())]), "…")
    numbers = [found[-(subframe.max_length or len(found)) :] for text in seen for found in _NUMBERS(text)]
    low, high = subframe.min or 0, subframe.max or float("inf")
    fitting = [text for text in numbers if low <= (read_number(text) or -1) <= high]
    # The commonest are often placeholders, such as 1 km.
    return sorted(fitting, key=lambda text: read_number(text) or 0)[len(fitting) // 2] if fitting else f"{low or 1:g}"


def _described(subframe: Subframe) -> str:
    words = [f"“{word}”" for word in subframe.instances if word]
    parts = words[:WORDS_SHOWN]
    if len(words) > WORDS_SHOWN:
        parts[-1] += f" and {len(words) - WORDS_SHOWN:,} more"
    for pattern in subframe.patterns:
        listed = project.kb.model.lists.get(pattern.database or "")
        parts.append(f"one of {len(listed):,} known spellings" if listed else pattern.function.replace("any_", "a "))
    bounds = [
        f" {word} {bound:,}" if bound >= 10_000 else f" {word} {bound}"
        for word, bound in (("from", subframe.min), ("to", subframe.max))
        if bound is not None
    ]
    return ", ".join(parts).replace("_", " ") + "".join(bounds)
