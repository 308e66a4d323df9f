"""Runs on the PC: trains a model with scikit-learn, to stand for one that you bring.

It writes iris.onnx, its training rows as typical.csv, and six other rows as later.csv. The flowers
are Fisher's, as scikit-learn ships them.
"""

from pathlib import Path

import numpy as np
from skl2onnx import to_onnx
from sklearn.datasets import load_iris
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

iris = load_iris()
x, species = iris.data.astype(np.float32), iris.target_names[iris.target]
is_later = np.arange(len(x)) % 25 == 0

model = make_pipeline(StandardScaler(), MLPClassifier([16], max_iter=2000, random_state=0))
model.fit(x[~is_later], species[~is_later])
Path("iris.onnx").write_bytes(to_onnx(model, x[:1]).SerializeToString())
np.savetxt("typical.csv", x[~is_later], fmt="%.1f", delimiter=",")
np.savetxt("later.csv", x[is_later], fmt="%.1f", delimiter=",")
