"""Removes a site's template from its detail pages, and keeps the offer."""

from learner.pages.offers.offer import Offer
from learner.pages.offers.template import OfferTemplate, learn_template

__all__ = ["Offer", "OfferTemplate", "learn_template"]
