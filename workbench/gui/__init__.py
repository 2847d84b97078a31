"""The window. It only shows and asks: all that it knows comes from the engine."""
