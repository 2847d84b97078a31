"""One file a privacy model: which classes fail it, and the figure obtained."""
