"""How exposed the people in a table are."""
