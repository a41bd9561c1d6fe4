"""One reader for each kind of image file. All give pixels as a viewer shows them, with every bit kept."""
