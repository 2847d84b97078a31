"""Generalisation trees, the rules that build them and their files."""
