"""One module for each page: what its forms ask of the verbs, and how the answers are shown."""
