"""Small files, laid out as Keras 2 and 3 save them."""

import io
import json
import zipfile

import h5py

FOLDERS = {
    "BatchNormalization": "batch_normalization",
    "TimeDistributed": "time_distributed",
    **{
        f"{kind}Conv{n}D": f"{kind.lower()}_conv{n}d"
        for kind in ("Depthwise", "Separable")
        for n in (1, 2)
    },
}
HOLDERS = {  # of a layer's weights, within its folder
    **{kind: ["cell/"] for kind in ("LSTM", "GRU")},
    "Bidirectional": ["forward_layer/cell/", "backward_layer/cell/"],
    "TimeDistributed": ["layer/"],
}


def layer(kind, name, *weights, reads=(), **config):
    """In a Functional model it `reads` the layers of those names, or else the one before."""
    config = {"name": name} | config
    return {"class_name": kind, "config": config, "reads": reads, "weights": weights}


def call(names, version):
    if version == 2:
        return [[name, 0, 0, {}] for name in names]
    tensors = [
        {"class_name": "__keras_tensor__", "config": {"keras_history": [name, 0, 0]}}
        for name in names
    ]
    if len(names) > 1:
        return {"args": [tensors], "kwargs": {"mask": [None] * len(names)}}
    return {"args": tensors, "kwargs": {}}


def model(kind, name, *layers, outputs=1, version=2):
    if kind == "Sequential":
        return layer(kind, name, layers=layers)
    names = [part["config"]["name"] for part in layers]
    wired = [layers[0] | {"inbound_nodes": []}] + [
        {"inbound_nodes": [call(part["reads"] or [before], version)]} | part
        for before, part in zip(names, layers[1:], strict=False)
    ]
    ends = {"input_layers": [[names[0], 0, 0]], "output_layers": [[names[-1], 0, 0]] * outputs}
    return layer(kind, name, layers=wired, **ends)


def as_json(config):
    return json.dumps(config, default=lambda weights: None)


def save_h5(path, config, scope="{}", version=""):
    with h5py.File(path, "w") as file:
        file.attrs.update(model_config=as_json(config), keras_version=version)
        for top in config["config"]["layers"]:
            group = file.create_group(f"model_weights/{top['config']['name']}")
            named = {
                f"{scope.format(part['config']['name'])}/{holder}weight{9 - index}:0": weights
                for part in top["config"].get("layers", [top])
                for holder in HOLDERS.get(part["class_name"], [""])[:1]
                for index, weights in enumerate(part["weights"])
            }
            group.update(named)
            group.attrs["weight_names"] = list(named)
    return path


def save_archive(path, config, parent, stride):
    def store(group, layers):
        kinds = [FOLDERS.get(part["class_name"], part["class_name"].lower()) for part in layers]
        for index, part in enumerate(layers):
            number = kinds[:index].count(kinds[index]) * stride
            own = group.create_group(parent + kinds[index] + f"_{number}" * bool(number))
            holders = HOLDERS.get(part["class_name"], [""])
            each = len(part["weights"]) // len(holders)
            for at, holder in enumerate(holders):
                share = enumerate(part["weights"][at * each :][:each])
                own.create_group(holder + "vars").update({str(n): w for n, w in share})
            store(own, part["config"].get("layers", []))

    with h5py.File(weights := io.BytesIO(), "w") as file:
        store(file, config["config"]["layers"])
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("config.json", as_json(config))
        archive.writestr("model.weights.h5", weights.getvalue())
    return path
