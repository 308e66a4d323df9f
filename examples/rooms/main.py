"""Names the room that a reading comes from. docs/guides/table.md shows the steps."""

import umlp

net = umlp.load("model.umlp")
reading = [14.5, 70, 20]  # temperature, humidity and light, in the table's units
print(net.labels[net.classify(reading)])
