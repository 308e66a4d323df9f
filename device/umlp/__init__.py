"""Small dense neural networks for stock MicroPython."""
