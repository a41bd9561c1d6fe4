"""Micrographs: features, transitions, learners and explanations."""
