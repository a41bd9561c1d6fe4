"""Fitting and comparing models of molecules. Predicting needs none of it."""
