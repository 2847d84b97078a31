"""All that the user chose, as frozen dataclasses."""
