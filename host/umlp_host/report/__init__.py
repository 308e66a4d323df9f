"""How good a model is, and what it has learned, as figures, text and pictures."""
