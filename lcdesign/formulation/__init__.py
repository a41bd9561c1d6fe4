"""Blends: mixture models, colour, recipes, plans, spectra and eutectics."""
