"""Stand-ins for identifiers, and the two secrets that go with them: the key and the look-up table."""
