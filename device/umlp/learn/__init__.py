"""Learning: new networks, and backpropagation through dense layers. Start with backward.py."""
