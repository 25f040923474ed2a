"""Removes a site's template from its detail pages, and keeps the offer."""

from learner.pages.offers.offer import Offer
from learner.pages.offers.template import Template, learn_template

__all__ = ["Offer", "Template", "learn_template"]
