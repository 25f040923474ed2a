"""Names and values from a series of detail pages."""

from learner.pages.series.learning import learn_series, read_series
from learner.pages.series.template import Series

__all__ = ["Series", "learn_series", "read_series"]
