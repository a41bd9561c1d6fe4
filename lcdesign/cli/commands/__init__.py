"""One module for each command: parse, call one verb, show its result."""
