"""Cutting logs into windows, and holding samples out."""

import numpy as np
import pytest

from umlp_host import UmlpError
from umlp_host.data import from_arrays, read_for, read_training, split
from umlp_host.data.holdout import rotations
from umlp_host.data.windows import overlapped
from umlp_host.model.description import Description


def log(path, recordings):
    """Recordings of (label, rows), in which every reading is a different number."""
    values = iter(np.random.default_rng(0).permutation(100_000))
    texts = ["".join(f"{next(values)},{label}\n" for _ in range(n)) for label, n in recordings]
    path.write_text("\n".join(texts))
    return path


def test_windows_stop_at_blank_lines_label_changes_and_file_ends(tmp_path):
    (tmp_path / "1.csv").write_text("5,1,a\n2,7,a\n9,3,a\n\n4,4,a\n8,6,a\n1,1,b\n3,2,b\n7,7,a\n")
    (tmp_path / "2.csv").write_text("6,6,a\n0,5,a\n")
    dataset = read_training(tmp_path / "*.csv", window=2, hop=1)
    assert dataset.x.tolist() == [
        [5, 1, 2, 7],
        [2, 7, 9, 3],
        [4, 4, 8, 6],
        [1, 1, 3, 2],
        [6, 6, 0, 5],
    ]
    assert dataset.y.tolist() == [0, 0, 0, 1, 0]
    assert "1 of 5 recordings" in dataset.notes[0]
    for labelled in (True, False):
        again = read_for(dataset.description, 4, tmp_path / "*.csv", labelled=labelled, hop=1)
        assert np.array_equal(again.x, dataset.x)


def test_later_files_are_cut_at_the_window_whatever_the_hop_of_training(tmp_path):
    path = log(tmp_path / "t.csv", [("a", 12), ("b", 12)])
    about = read_training(path, window=4, hop=1).description
    assert read_for(about, 4, path, labelled=True).starts.tolist() == [0, 4, 8, 12, 16, 20]


def test_a_windows_target_is_its_last_rows(tmp_path):
    (tmp_path / "t.csv").write_text("5,.1\n2,.2\n9,.3\n4,.5\n7,.9\n")
    dataset = read_training(tmp_path / "t.csv", window=2, hop=2)
    assert dataset.x.tolist() == [[5, 2], [9, 4]]
    assert dataset.y == pytest.approx(np.array([[0.2], [0.5]]))


def test_an_imported_models_window_is_taken_from_whole_recordings(tmp_path):
    about = Description("classify", ("up", "down"))
    (tmp_path / "down.csv").write_text("1,2\n3,4\n\n5,6\n7,8\n")
    dataset = read_for(about, 4, tmp_path / "down.csv", labelled=True)
    assert (dataset.x.tolist(), dataset.y.tolist()) == ([[1, 2, 3, 4], [5, 6, 7, 8]], [1, 1])
    (tmp_path / "down.csv").write_text("1,2\n3,4\n5,6\n7,8\n")
    with pytest.raises(UmlpError, match="--window"):
        read_for(about, 4, tmp_path / "down.csv", labelled=True)
    assert len(read_for(about, 4, tmp_path / "down.csv", labelled=True, window=2, hop=1)) == 3


@pytest.mark.parametrize(
    ("window", "message"),
    [(6, "no recording of b"), (10, "longest recording has 9"), (70_000, "limit is 65,535")],
)
def test_windows_that_cannot_be_filled(tmp_path, window, message):
    with pytest.raises(UmlpError, match=message):
        read_training(log(tmp_path / "t.csv", [("a", 9), ("b", 5)]), window=window)


@pytest.mark.parametrize("seed", range(25))
def test_no_reading_is_on_both_sides(tmp_path, seed):
    random = np.random.default_rng(seed)
    count = random.choice([1, 1, 2, 3, 12])
    recordings = [(label, random.integers(100, 200)) for label in "abc" for _ in range(count)]
    window, hop = random.integers(2, 16), random.integers(1, 8)
    dataset = read_training(log(tmp_path / "t.csv", recordings), window=window, hop=hop)
    rest, held = split(dataset, 0.2, seed)
    training, validation = split(rest, 0.2, seed)
    parts = [set(part.x.ravel()) for part in (training, validation, held)]
    assert len(set.union(*parts)) == sum(map(len, parts))
    assert set(training.y) == set(validation.y) == set(held.y) == {0, 1, 2}
    assert 0.1 <= len(held) / len(dataset) <= 0.4
    assert len(rest) + len(held) >= len(dataset) - 3 * 2 * ((window - 1) // hop)
    if count == 12:
        assert not set(rest.groups) & set(held.groups)


def test_split_is_stratified_and_repeats():
    dataset = from_arrays(np.arange(111), np.repeat([0, 1, 2], [100, 10, 1]))
    training, held = split(dataset, 0.2, 1)
    assert np.bincount(held.y).tolist() == [20, 2]
    assert sorted([*training.x.ravel(), *held.x.ravel()]) == list(range(111))
    assert np.array_equal(split(dataset, 0.2, 1)[1].x, held.x)
    assert not np.array_equal(split(dataset, 0.2, 2)[1].x, held.x)
    assert len(split(dataset, 0, 1)[1]) == 0


def test_groups_that_span_classes_stay_whole():
    dataset = from_arrays(np.arange(60), np.arange(60) % 2, groups=np.arange(60) // 5)
    training, held = split(dataset, 0.3, 0)
    assert len(held) and not set(training.groups) & set(held.groups)


def numbered(y, task=None, **more):
    """Rows that know their place, in a column that is not sorted."""
    places = np.arange(len(y))
    return from_arrays(places * (-1) ** places, y, task, **more)


def places(part):
    return np.abs(part.x[:, 0]).astype(int)


@pytest.mark.parametrize("seed", range(6))
def test_a_log_is_held_out_in_blocks_that_cover_it_once(seed):
    splits = list(rotations(numbered(np.sin(np.arange(500) / 9)), 0.2, seed))
    blocks = sorted(places(held).tolist() for _, held in splits)
    assert blocks == np.arange(500).reshape(5, 100).tolist()
    assert all(
        len({*places(rest), *places(held)}) == 500 == len(rest) + 100 for rest, held in splits
    )


def test_a_drifting_log_is_held_out_in_whole_stretches_of_time():
    walk, spells = np.random.default_rng(0).normal(size=1000).cumsum(), np.arange(1000) // 70 % 2
    for dataset in (from_arrays(walk, spells), from_arrays(walk, task="anomaly")):
        blocks = [held.x.ravel() for _, held in rotations(dataset, 0.2)]
        assert np.array_equal(np.concatenate(blocks[::-1]), dataset.x.ravel())


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("column", ["target", "feature"])
def test_every_block_of_a_sorted_table_spans_its_range(column, direction):
    values = np.linspace(0, 1, 1000)[::direction]
    pair = values, np.sin(40 * values)
    for _, held in rotations(from_arrays(*pair[:: 1 if column == "feature" else -1]), 0.2):
        taken = held.x if column == "feature" else held.y
        assert np.histogram(taken, 10, (0, 1))[0].tolist() == [20] * 10


@pytest.mark.parametrize("seed", range(20))
def test_named_groups_are_never_cut_and_each_is_held_out_once(seed):
    random = np.random.default_rng(seed)
    count = random.integers(2, 12)
    groups = np.append(np.arange(count), random.choice(count, 200, p=random.dirichlet([1] * count)))
    held_groups = []
    for rest, held in rotations(numbered(np.arange(len(groups)) % 3, groups=groups), 0.2, seed):
        assert len(rest) and not set(rest.groups) & set(held.groups)
        held_groups += set(held.groups)
    assert sorted(held_groups) == list(range(count))


@pytest.mark.parametrize("seed", range(20))
def test_overlapping_training_windows_share_no_reading_with_held_out_ones(tmp_path, seed):
    random = np.random.default_rng(seed)
    count, window = random.choice([1, 2, 3, 12]), random.integers(2, 20)
    recordings = [(label, random.integers(100, 200)) for label in "ab" for _ in range(count)]
    path = log(tmp_path / "t.csv", recordings)
    every = read_training(path, window=window, hop=1)
    classes = {row.tobytes(): y for row, y in zip(every.x, every.y, strict=True)}
    for rest, held in rotations(read_training(path, window=window), 0.2, seed):
        more = overlapped(rest)
        assert len(more) > 0.7 * min(window, 8) * len(rest)
        assert not set(more.x.ravel()) & set(held.x.ravel())
        assert [classes[row.tobytes()] for row in more.x] == more.y.tolist()


def test_recordings_of_one_window_and_a_chosen_hop_gain_no_windows(tmp_path):
    triggered = read_training(log(tmp_path / "t.csv", [("a", 16), ("b", 16)] * 5), window=16)
    assert np.array_equal(overlapped(triggered).x, triggered.x)
    assert len(overlapped(read_training(tmp_path / "t.csv", window=8, hop=8))) == 20
    assert len(overlapped(read_training(tmp_path / "t.csv", window=8))) == 90
