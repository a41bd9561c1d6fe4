"""What a fitted mixture model is made of, and where it holds."""
