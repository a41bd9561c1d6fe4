"""`lcdesign app`: a local server and its pages. It calls the verbs, and holds no science of its own."""
