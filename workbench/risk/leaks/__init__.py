"""The leak check: the ways in which a release can meet its thresholds and still give people away.

Start at `check.py`, which runs them all. Each leak is one file, with its test, its sentence and its repair.
"""
