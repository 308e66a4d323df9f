"""What each width costs on Fashion-MNIST. Run: PYTHONPATH=tests python -m bench.quantization"""

import time

import fashion_mnist
from umlp_host import quantize, train
from umlp_host.report.metrics import accuracy


def main():
    data = fashion_mnist.load()
    network = train(data.x, data.y, hidden=[64], epochs=12, seed=1)
    classes = network.predict(data.test_x).argmax(axis=1)
    print("bits  accuracy  same class    bytes  CPU seconds")
    print(f"float {accuracy(data.test_y, classes):8.2%}")
    for bits in (16, 8, 4):
        start = time.process_time()
        model = quantize(network, data.x, bits=bits)
        seconds = time.process_time() - start
        found = model.classify(data.test_x)
        right, same = accuracy(data.test_y, found), accuracy(classes, found)
        print(f"{bits:<5} {right:8.2%} {same:11.2%} {len(model.to_bytes()):8,} {seconds:12.2f}")


if __name__ == "__main__":
    main()
