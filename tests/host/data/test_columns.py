"""Which columns become features and labels, in training and afterwards."""

import numpy as np
import pytest

from umlp_host import UmlpError
from umlp_host.data import read_for, read_training
from umlp_host.model.description import Description

ROWS = 40
RANDOM = np.random.default_rng(0)
A, B, TARGET = RANDOM.normal(size=(3, ROWS)).round(3)
KIND = np.array(["cat", "dog"])[RANDOM.integers(0, 2, ROWS)]
COUNT = np.arange(ROWS)
TICKS = 5000 + 20 * COUNT + RANDOM.integers(0, 3, ROWS)
X = np.float32([A, B]).T


@pytest.fixture
def write(tmp_path):
    def write(columns, header=True, name="t.csv"):
        rows = [columns] * header + list(zip(*columns.values(), strict=True))
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "column", "label", "header", "reason"),
    [
        ("", COUNT, KIND, True, "numbers the rows"),
        ("", RANDOM.permutation(999)[:ROWS], TARGET, True, "numbers the rows"),
        ("n", COUNT + 1, KIND, False, "numbers the rows"),
        ("sample", COUNT % 20 + 700, KIND, True, "numbers the rows"),
        ("userId", RANDOM.permutation(ROWS) * 7, TARGET, True, "numbers the rows"),
        ("ticks_ms", TICKS, TARGET, True, "timestamp"),
        ("time (s)", np.sort(A), KIND, True, "timestamp"),
        ("timestamp", RANDOM.permutation(TICKS), KIND, True, "timestamp"),
        ("when", [f"2024-03-01 10:00:{s:02}" for s in COUNT], KIND, False, "timestamp"),
        ("Ora", [f"{at % 24:02}.00.00" for at in COUNT], KIND, True, "timestamp"),
        ("order date", 45000 + RANDOM.integers(0, 9, ROWS), KIND, True, "timestamp"),
        ("uptime", COUNT**2, TARGET, True, "timestamp"),
        ("name", KIND, (KIND == "cat") * 1, False, "repeats the label"),
        ("copy", TARGET, TARGET, True, "repeats the label"),
    ],
)
def test_what_is_no_feature_is_left_out_and_told(write, name, column, label, header, reason):
    path = write({name: column, "a": A, "b": B, "y": label}, header)
    dataset = read_training(path)
    assert np.array_equal(dataset.x, X)
    assert reason in dataset.notes[0]
    assert np.array_equal(read_for(dataset.description, 2, path, labelled=True).x, X)


@pytest.mark.parametrize(
    ("name", "column", "label", "header", "pasted"),
    [
        ("n", COUNT, TARGET, False, "1"),
        ("n", COUNT % 20 + 700, KIND, True, "n"),
        ("Zeit", TICKS, KIND, False, "1"),
        ("T", np.sort(A), KIND, True, "T"),
        ("n", 1.7e9 + COUNT**3, TARGET, False, "1"),
        ("cooking time", np.sort(A), TARGET, True, "'cooking time'"),
        ("NO", RANDOM.permutation(999)[:ROWS], KIND, True, "NO"),
        ("switch", (KIND == "cat") * 7, KIND, True, "switch"),
    ],
)
def test_what_may_be_a_sensor_is_never_left_out_unasked(write, name, column, label, header, pasted):
    path = write({name: column, "a": A, "b": B, "y": label}, header)
    with pytest.raises(UmlpError, match=f"--ignore {pasted} .* --keep {pasted} "):
        read_training(path)
    assert np.array_equal(read_training(path, ignore="1").x, X)
    assert np.array_equal(read_training(path, keep="1").x[:, 0], np.float32(column))


@pytest.mark.parametrize(
    "columns",
    [
        {"T": np.repeat([20, 21, 20, 19], 10), "b": B, "y": KIND},
        {"x": COUNT / 10, "b": B, "y": TARGET},
        {"x": COUNT, "b": B, "y": 2 * COUNT + 0.5},
        {"time": COUNT, "y": TARGET},
        {"T": COUNT // 5, "P": COUNT % 5, "y": TARGET},
        {"sample weight": RANDOM.permutation(999)[:ROWS], "b": B, "y": KIND},
        {"id": COUNT, "y": KIND},
        {"weight": np.sort(A), "b": B, "y": KIND},
        {"time": A, "b": B, "y": KIND},
        {"uptime": A, "days since service date": COUNT * 7 % 30, "y": KIND},
        {"temp": 15 + COUNT / 10, "b": B, "y": KIND},
        {"u": COUNT // 20, "v": COUNT % 20, "y": KIND},
        {"time": COUNT % 20, "ambient": COUNT // 20, "y": TARGET},
        {"flag": (A > 0) * 1, "same": COUNT * 0, "y": KIND},
        {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 0, 1, 1]},
    ],
)
def test_real_features_stay(write, columns):
    assert read_training(write(columns)).description.features == tuple(columns)[:-1]


def test_a_doubtful_column_is_mentioned_and_keep_overrules(write):
    path = write({"weight": np.sort(A), "id": COUNT, "y": KIND})
    assert "only ever rises" in read_training(path, keep="id").notes[0]
    assert read_training(path, keep="1-2").x.shape == (ROWS, 2)
    assert not read_training(path, keep="1-2").notes


@pytest.mark.parametrize(
    ("y", "options", "task", "labels"),
    [
        (COUNT % 20, {}, "classify", tuple(map(str, range(20)))),
        (COUNT % 21, {}, "regress", ("y",)),
        (COUNT % 3 - 1.0, {}, "classify", ("-1", "0", "1")),
        (COUNT % 2, {"task": "regress"}, "regress", ("y",)),
        (COUNT % 2, {"label": "Y,1"}, "regress", ("y", "a")),
        (np.resize(["1", "2", "3", "rest"], ROWS), {}, "classify", ("1", "2", "3", "rest")),
        (np.resize(["none", "NA"], ROWS), {}, "classify", ("NA", "none")),
        (TARGET, {"task": "anomaly"}, "anomaly", ()),
    ],
)
def test_task_and_labels(write, y, options, task, labels):
    about = read_training(write({"a": A, "b": B, "y": y}), **options).description
    assert (about.task, about.labels) == (task, labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "z"}, "no column 'z': its columns are a, b, y"),
        ({"ignore": "4"}, "columns 1 to 3"),
        ({"ignore": "1-3"}, "every column"),
        ({"label": "y", "label_from_file": True}, "not both"),
        ({"hop": 2}, "needs --window"),
        ({"task": "regress"}, "column y holds '...': check --label and --task"),
    ],
)
def test_bad_options(write, options, message):
    with pytest.raises(UmlpError, match=message):
        read_training(write({"a": A, "b": B, "y": KIND}), **options)


def test_one_file_a_class_with_wildcards(write, tmp_path):
    write({"a": A, "b": B}, name="wave [1].csv")
    write({"b": B + 1, "a": A}, name="still.CSV.gz")
    with pytest.raises(UmlpError, match="ambiguous"):
        read_training(tmp_path / "*")
    dataset = read_training([tmp_path / "*", tmp_path / "wave [1].csv"], label_from_file=True)
    assert dataset.description.labels == ("still", "wave [1]")
    assert np.array_equal(dataset.x[:, 1], np.float32([*A, *A]))
    later = write({"a": A, "b": B}, name="still_test2.csv")
    assert set(read_for(dataset.description, 2, later, labelled=True).y) == {0}
    with pytest.raises(UmlpError, match="'stillness' is not one of the model's"):
        read_for(dataset.description, 2, write({"a": A, "b": B}, name="stillness"), labelled=True)


@pytest.fixture
def trained(write):
    return read_training(write({"y": KIND, "id": COUNT, "a": A, "b": B}), label="y").description


@pytest.mark.parametrize(
    ("columns", "header"),
    [
        ({"B": B, "extra": KIND, "a ": A}, True),
        ({"b": B, "y": [""] * ROWS, "a": A}, True),
        ({"y": KIND, "id": COUNT, "a": A, "b": B}, False),
        ({"id": COUNT, "a": A, "b": B}, False),
        ({"a": A, "b": B}, False),
        ({"a": A, "b": B, "y": KIND}, False),
    ],
)
def test_prediction_finds_the_features(write, trained, columns, header):
    assert np.array_equal(read_for(trained, 2, write(columns, header), labelled=False).x, X)


@pytest.mark.parametrize(
    ("columns", "header", "message"),
    [
        ({"y": KIND, "a": A, "c": B}, True, "no column 'b'"),
        ({"a": A, "b": B}, True, "no label column"),
        ({"a": A}, False, "1 columns but the model takes 2"),
        ({"y": ["cat", "cow"], "a": A[:2], "b": B[:2]}, True, "line 3: the label 'cow'"),
    ],
)
def test_evaluation_refuses_what_does_not_match(write, trained, columns, header, message):
    with pytest.raises(UmlpError, match=message):
        read_for(trained, 2, write(columns, header), labelled=True)


@pytest.mark.parametrize(
    "columns",
    [
        {"a": A, "b": B, "y": COUNT % 3},
        {"label": COUNT % 3, "a": A, "b": B},
        {"id": COUNT, "a": A, "b": B, "y": COUNT % 3},
    ],
)
def test_imported_model_has_no_names(write, columns):
    dataset = read_for(Description("classify"), 2, write(columns), labelled=True, outputs=4)
    assert np.array_equal(dataset.x, X)
    assert np.array_equal(dataset.y, COUNT % 3)
    assert dataset.description.labels == ("0", "1", "2", "3")


def test_imported_model_does_not_take_a_counter_for_a_feature(write):
    path = write({"id": COUNT, "a": A, "b": B})
    assert np.array_equal(read_for(Description("classify"), 2, path, labelled=False).x, X)


SITE, WHO = RANDOM.choice(["dock", "yard"], ROWS), np.repeat(["p1", "p2", "p3", "p4"], ROWS // 4)
DAYS = [f"2024-03-{1 + at % 28:02}" for at in COUNT]


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"site": np.sort(SITE), "a": A, "kind": KIND}, "kind"),
        ({"site": np.sort(SITE), "a": A, "busy": (B > 0) * 1}, "busy"),
        ({"a": A, "site": SITE, "kind": KIND}, "kind"),
        ({"Label": COUNT % 3, "a": A, "b": B}, "Label"),
        ({"a": A, "label": KIND, "site": SITE}, "label"),
        ({"id": COUNT, "target": TARGET, "a": A, "b": B}, "target"),
        ({"a": A, "b": B, "y": TARGET, "when": DAYS}, "y"),
        ({"a": A, "y": COUNT % 3, "timestamp": TICKS}, "y"),
        ({"a": A, "kind": KIND, "id": COUNT}, "kind"),
        ({"a": A, "b": B, "gesture": WHO}, "gesture"),
    ],
)
def test_an_ordinary_table_needs_no_label_option(write, columns, label):
    assert read_training(write(columns)).description.format.label_names == (label,)


@pytest.mark.parametrize(
    ("columns", "header", "advice"),
    [
        ({"a": A, "b": B, "activity": KIND, "subject": WHO}, True, "activity --group subject"),
        ({"a": A, "b": B, "activity": KIND, "subject": WHO}, False, "3 --group 4"),
        ({"a": A, "activity": COUNT % 3, "userID": COUNT // 10}, True, "activity --group userID"),
        ({"move": KIND, "ax": A, "ay": B}, True, "move or --label ay"),
        ({"fruit": KIND, "width": A, "mass": B}, True, "fruit or --label mass"),
        ({"move": KIND, "heat": A, "light": B}, False, "1 or --label 3"),
        ({"id": COUNT, "bird": np.sort(KIND), "bill": A, "mass": B}, True, "bird or"),
        ({"y": TARGET, "x1": A, "x2": B}, True, "y or --label x2"),
        ({"a": A, "gesture": KIND, "site": SITE}, True, "gesture or --label site"),
        ({"class": SITE, "fare": A, "survived": (B > 0) * 1}, True, "class or --label survived"),
    ],
)
def test_it_asks_where_the_last_column_would_give_a_wrong_model(write, columns, header, advice):
    path = write(columns, header)
    with pytest.raises(UmlpError, match=f"Which is the label.* --label {advice}"):
        read_training(path)
    assert read_training(path, label=[len(columns)]).description.format.label == (len(columns) - 1,)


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
