"""Labelled images, and fitting texture models to them."""
