"""Writes handwritten digits as two CSV files: python write_digits.py FOLDER

The 8x8 images are Alpaydin and Kaynak's, from the UCI repository, as scikit-learn ships them.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

digits = load_digits()
rows = np.column_stack([digits.data, digits.target])
np.random.default_rng(0).shuffle(rows)
header = ",".join([*digits.feature_names, "digit"])

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, part in (("train.csv", rows[:-200]), ("unseen.csv", rows[-200:])):
    np.savetxt(folder / name, part, fmt="%d", delimiter=",", header=header, comments="")
