"""One module for each public source, found by itself. It has a `DATASET`, and a function `measurements`."""
