"""A model in floats and in integers, its graph, its description and its file."""
