"""16-32-10 learns one 4x4 drawing of a 4, a sample at a time, and is shown another."""

import umlp_host


def drawing(rows):
    return [int(pixel) for pixel in rows.replace(" ", "")]


network = umlp_host.train(
    [drawing("1010 1110 0010 0010")],
    [[0, 0, 0, 0, 1, 0, 0, 0, 0, 0]],
    task="regress",  # the ten targets are given as numbers, since there is only one class
    hidden=[32],
    activation="sigmoid",
    output="sigmoid",
    bias=False,
    spread=0.1,
    scale=False,
    loss="squared_error",
    optimizer="sgd",
    momentum=0,
    rate=0.5,
    schedule="constant",
    batch=1,
    epochs=1000,
)
for digit, output in enumerate(network.predict(drawing("1001 1111 0001 0001"))):
    print(f"{digit}: {output:.3f}")
