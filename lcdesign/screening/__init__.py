"""Models of molecules: train, screen, compare, series and design."""
