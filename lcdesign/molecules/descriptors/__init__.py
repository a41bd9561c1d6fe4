"""Numbers and fingerprints that describe a molecule."""
