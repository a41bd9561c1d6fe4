"""Reports on molecules."""
