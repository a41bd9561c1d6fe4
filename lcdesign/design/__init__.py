"""What to make: goals, changes to a molecule, and libraries."""
