"""Structures: reading, standard form, anatomy, homologues, conformers and descriptors."""
