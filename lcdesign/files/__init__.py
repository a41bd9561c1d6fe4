"""Tables in and out, atomic writes, model files and downloads."""
