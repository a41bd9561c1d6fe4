"""From the frames of heating and cooling runs to their transitions."""
