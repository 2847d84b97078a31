"""A recoding applied: its rows and figures, the independent check and the export."""
