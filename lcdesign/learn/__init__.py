"""Predictors, estimators, selectors, validation and intervals. Nothing here knows chemistry."""
