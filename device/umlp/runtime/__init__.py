"""Predicting: puts a model in memory, links its programs, and runs them."""
