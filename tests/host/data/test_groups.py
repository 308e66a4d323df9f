"""--group takes a column out of the features, and numbers its values."""

import pytest

from umlp_host import UmlpError
from umlp_host.data import read_for, read_training

PEOPLE = ["ann"] * 3 + ["bo"] * 5 + ["ann"] * 4


@pytest.fixture
def log(tmp_path):
    rows = [f"{at * 7 % 5}.5,{'ab'[at // 6]},{who}" for at, who in enumerate(PEOPLE)]
    (tmp_path / "log.csv").write_text("\n".join(["x,kind,who", *rows]))
    return tmp_path / "log.csv"


def test_rows_get_the_number_of_their_group(log):
    dataset = read_training(log, group="who")
    assert dataset.description.features == ("x",)
    assert dataset.description.labels == ("a", "b")
    assert dataset.groups.tolist() == [0] * 3 + [1] * 5 + [0] * 4
    assert (read_for(dataset.description, 1, log, labelled=True).x == dataset.x).all()


def test_no_window_spans_two_groups(log):
    dataset = read_training(log, group="who", window=2, hop=2)
    assert dataset.starts.tolist() == [0, 3, 6, 8, 10]
    assert dataset.groups.tolist() == [0, 1, 1, 0, 0]


def test_the_label_is_no_group(log):
    with pytest.raises(UmlpError, match="same column"):
        read_training(log, group="kind", label="kind")
