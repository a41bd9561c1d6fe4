"""Predictions along homologous series, and their trends."""
