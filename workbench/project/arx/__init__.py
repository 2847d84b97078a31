"""Bringing over a project saved by ARX, from its XML and CSV members alone."""
