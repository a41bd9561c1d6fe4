"""Spectra: reading instruments' exports, and finding their bands."""
