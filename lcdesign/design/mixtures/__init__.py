"""Mixtures of molecules: ideal eutectics, and the search for a host."""
