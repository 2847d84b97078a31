"""One reader a format, but for delimited text, and what they share."""
