"""Structures in and out: SMILES, tables, mol files and drawings."""
