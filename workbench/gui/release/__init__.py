"""The Release workspace."""
