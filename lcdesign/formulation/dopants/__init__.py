"""Chiral dopants: their twisting powers, and the amounts for a colour."""
