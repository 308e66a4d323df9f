"""`--conv 16,32` on Fashion-MNIST, beside PyTorch: PYTHONPATH=tests python -m bench.convolutions

It needs `pip install torch`. PyTorch trains the same layers, for the same steps, with the same
optimizer. Times are CPU time on one thread.
"""

import math
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
import torch
from torch import nn

import fashion_mnist
import umlp_host
from umlp_host.data import from_arrays
from umlp_host.ops.convolution import Convolution
from umlp_host.ops.pool import Pool
from umlp_host.report.metrics import accuracy
from umlp_host.training import Settings, fit
from umlp_host.training.loop import hyperparameters, share_of_rate

from .host import cost_of, timed

GOAL, MOST_SECONDS = 0.905, 300
CONV = 16, 32


def torch_layers(layer):
    if isinstance(layer, Convolution):
        sliding = layer.sliding
        # With an even side and a stride of 2, this gives the same size without a padded copy.
        padding = [side // 2 for side in sliding.kernel]
        sizes = sliding.shape[2], len(layer.weights), sliding.kernel, sliding.stride, padding
        yield nn.Conv2d(*sizes)
    elif isinstance(layer, Pool):
        yield nn.MaxPool2d(layer.sliding.kernel, ceil_mode=True)
    else:
        yield from (nn.Flatten(), nn.Linear(layer.sizes.inputs, layer.sizes.outputs))
    if layer.activation == "relu":
        yield nn.ReLU(inplace=True)


def torch_trained(run, plan, x, y):
    """With channels last and a fused optimizer, which are its quickest ways on a CPU."""
    layers, settings = run.network.layers, run.settings
    network = nn.Sequential(*(part for layer in layers for part in torch_layers(layer)))
    network = network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(
        network.parameters(), plan.rate, weight_decay=settings.weight_decay, fused=True
    )
    steps = plan.epochs * math.ceil(len(x) / plan.batch)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: share_of_rate(settings.schedule, (step + 0.5) / steps)
    )
    for _ in range(plan.epochs):
        for rows in torch.randperm(len(x)).split(plan.batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(x[rows]), y[rows]).backward()
            optimizer.step()
            schedule.step()
    return network


def beside_torch(images, data):
    """One descent on all the images, with nothing held out."""
    ours, run = timed(
        fit, from_arrays(images, data.y[: len(images)]), Settings(conv=CONV, validation=0)
    )
    plan = hyperparameters(run.data, len(images), run.settings)
    steps = plan.epochs * math.ceil(len(images) / plan.batch)
    mean, std = images.mean(), images[:1000].std()
    x, test_x = (
        torch.tensor((each.reshape(-1, 1, 28, 28) - mean) / std, dtype=torch.float32)
        for each in (images, data.test_x)
    )
    torch_trained(run, plan, x[:1], torch.tensor(run.data.y))  # for its imports
    torch.manual_seed(0)
    theirs, peer = timed(torch_trained, run, plan, x, torch.tensor(run.data.y))
    with torch.no_grad():
        classes = torch.cat([peer(piece).argmax(1) for piece in test_x.split(256)]).numpy()
    print(f"{steps:,} steps of {plan.batch}, in floats:")
    print(f"  umlp {accuracy(data.test_y, run.network.classify(data.test_x)):.2%} in {ours:.1f} s")
    print(f"  PyTorch {torch.__version__} {accuracy(data.test_y, classes):.2%} in {theirs:.1f} s")
    print(f"  umlp takes {ours / theirs:.2f} of the time")


def whole_command(images, data, output):
    """As a user runs it: with a descent to measure, another on all the images, and quantizing."""
    with tempfile.TemporaryDirectory() as folder:
        seen, unseen = Path(folder, "train.npz"), Path(folder, "test.npz")
        np.savez(seen, x=images, y=data.y[: len(images)])
        np.savez(unseen, x=data.test_x.reshape(-1, 28, 28), y=data.test_y)
        path, conv = output or Path(folder, "model.umlp"), ",".join(map(str, CONV))
        seconds, megabytes = cost_of("train", seen, "--conv", conv, "-o", path)
        model, (judging, _) = umlp_host.load(path), cost_of("eval", path, unseen)
    running, classes = timed(model.classify, data.test_x)
    reached, size = accuracy(data.test_y, classes), len(model.to_bytes())
    print(f"umlp train --conv {conv}: {seconds:.0f} s and {megabytes:.0f} MB, for {size:,} bytes")
    print(
        f"  as integers {reached:.2%}; Model.classify takes {running:.2f} s, eval {judging:.2f} s"
    )
    return reached >= GOAL and seconds < MOST_SECONDS


@click.command()
@click.option("--images", "count", default=60_000, help="Fewer give a quick look at the times.")
@click.option("-o", "--output", help="Keep the model in this file.")
def main(count, output):
    torch.set_num_threads(1)
    data = fashion_mnist.load()
    images = data.x[:count].reshape(-1, 28, 28)
    is_met = whole_command(images, data, output)
    beside_torch(images, data)
    sys.exit(0 if is_met else f"missed: {GOAL:.1%} within {MOST_SECONDS} s")


if __name__ == "__main__":
    main()
