"""The weights that follow from the frames and the dictionary alone, before any ad is seen."""

from collections.abc import Sequence

from learner.frames.fields import Field
from learner.frames.induction import Induced
from learner.frames.ranges import is_calendar
from learner.frames.signals import Weights


def prior_weights(fields: Sequence[Field], induced: Induced) -> Weights:
    weights: Weights = {}
    for field in fields:
        usual = induced.ranges.get(field.name)
        bare = 2.0 if usual and is_calendar(usual.low, usual.high) else -4.0
        frames = {
            frame.name: (3.0 if any(s.instances or s.style == "phrase" for s in frame.subframes) else bare)
            - 3 * (frame.certainty < 0.5)
            for frame in induced.frames
            if frame.field == field.name
        }
        weights[field.name] = {
            "frame": frames,
            "words": {key: -4.0 for key in induced.counts.get(field.name, ()) if len(key) < 3 or key.isdigit()},
            "size": {"2": 0.5, "3": 0.7} if field.is_open else {},
            "overlap": {"claimed": -1.0},
            "place": {"title": 1.0},
            "before": dict.fromkeys(field.not_after, -4.0),
            "after": dict.fromkeys(field.not_before, -4.0),
        }
    return weights
