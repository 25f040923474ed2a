"""The frames in readable form."""

from flask import Blueprint, render_template

from crawler.review.project import colours, project
from learner.frames.language import Subframe
from learner.frames.syntax import write_frame

routes = Blueprint("frames", __name__)
WORDS_SHOWN = 6


@routes.get("/frames")
def show() -> str:
    kb = project.kb
    return render_template(
        "frames.html",
        fields=kb.fields,
        frames=[*kb.own_frames, *kb.model.frames],
        own=len(kb.own_frames),
        colours=colours([field.name for field in kb.fields]),
        describe=_described,
        source=write_frame,
    )


def _described(subframe: Subframe) -> str:
    words = [f"“{word}”" for word in subframe.instances if word]
    parts = words[:WORDS_SHOWN]
    if len(words) > WORDS_SHOWN:
        parts[-1] += f" and {len(words) - WORDS_SHOWN:,} more"
    for pattern in subframe.patterns:
        listed = project.kb.model.lists.get(pattern.database or "")
        parts.append(f"one of {len(listed):,} known spellings" if listed else pattern.function.replace("_", " "))
    bounds = [
        f" {word} {bound}" for word, bound in (("from", subframe.min), ("up to", subframe.max)) if bound is not None
    ]
    return ", ".join(parts) + "".join(bounds)
