"""The ways of building a conformer, by name. A saved model names its own, so a method never changes."""

FIRST_METHOD = "trans chairs"  # leaves the pucker of a cyclohexene or piperidine to chance
LATEST_METHOD = "equatorial rings"
