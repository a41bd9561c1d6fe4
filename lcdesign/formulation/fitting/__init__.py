"""Fitting mixture models. Predicting needs none of it."""
