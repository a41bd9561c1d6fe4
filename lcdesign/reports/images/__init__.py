"""Reports on micrographs."""
