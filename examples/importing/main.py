"""Names an iris from its measurements. docs/guides/importing.md shows the steps."""

import umlp

net = umlp.load("model.umlp")
print(net.labels[net.classify([5.1, 3.5, 1.4, 0.2])])
