"""Reads a digit from a buffer of pixels. docs/guides/images.md shows the steps."""

import umlp

DRAWING = """
.#####..
.....#..
....##..
..#####.
...##...
...#....
..##....
..#.....
"""

net = umlp.load("model.umlp")
image = bytes(255 if dot == "#" else 0 for dot in DRAWING if dot != "\n")
print(net.labels[net.classify(image)])
