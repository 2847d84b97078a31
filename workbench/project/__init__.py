"""The project file: settings as TOML that a person can read, edit and diff."""

FORMAT = 1
