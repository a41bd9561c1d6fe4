"""Reports on blends."""
