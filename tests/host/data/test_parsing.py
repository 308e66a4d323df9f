"""Tables as people save them, and as serial lines damage them."""

import contextlib
import gzip
import os
import random
import re

import numpy as np
import pytest

from umlp_host import UmlpError
from umlp_host.data import files, parsing, read_for, read_training
from umlp_host.model.description import Description

CLEAN = "temp,load,kind\n21.5,1200,café\n-3.25,15,茶\n0.125,7,café\n19,34,茶\n"
X = [[21.5, 1200], [-3.25, 15], [0.125, 7], [19, 34]]
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")

SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "    ").replace("\n", " \n  "),
    "comma and tab": CLEAN.replace(",", ",\t"),
    "comma and space": CLEAN.replace(",", ", "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "blank rows": "\n" + CLEAN.replace("茶\n", "茶\n \n,,\n\n"),
    "title": "Kitchen log 2024\n" + CLEAN,
    "padded title": "Kitchen,,\n,,\n" + CLEAN,
    "details": "sep=,\nRate,100\nDevice,Pico\n\n" + CLEAN,
    "group names": "Sensors,,Result\n" + CLEAN,
    "units": f"{HEADER}\n°C,g,\n{BODY}",
    "numpy header": "# " + CLEAN,
    "comment": CLEAN.replace("0.125", "# restarted\n0.125"),
    "repeated header": CLEAN.replace("0.125", HEADER + "\n0.125"),
    "typeset": CLEAN.replace("-", "\N{MINUS SIGN}").replace("1200", "1.2E+03"),
    "separate accents": CLEAN.replace("é", "e\u0301", 1),
    "full-width digits": CLEAN.replace("21.5", "\uff12\uff11\uff0e\uff15"),
    "serial monitor": "".join(f"10:15:02.417 -> {line}\r\n" for line in CLEAN.splitlines()),
    "colours": "".join(f"\x1b[0;32m{line}\x1b[0m\n" for line in CLEAN.splitlines()),
    "code fence": f"```csv\n{CLEAN}```\n",
    "starts in column b": "," + CLEAN.replace("\n", "\n,"),
    "remark": CLEAN.replace("\n", ",ok\n").replace("kind,ok", "kind,checked"),
}
SAVED["quoted decimal commas"] = SAVED["quoted decimal commas"].replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_training(path, **options)

    return read


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_samples(read, form):
    dataset = read(SAVED[form])
    assert dataset.x.tolist() == X
    assert dataset.y.tolist() == [0, 1, 0, 1]
    assert dataset.description.labels == ("café", "茶")
    assert dataset.description.features == ("temp", "load")


@pytest.mark.parametrize("text", [BODY, "Starting\n" + BODY, gzip.compress(BODY.encode(), mtime=0)])
def test_no_header(read, text):
    dataset = read(text)
    assert (dataset.x.tolist(), dataset.description.features) == (X, ())


def test_skipped_lines_are_told(read):
    assert "line 1, 3" in read(f"Kitchen\n{HEADER}\n°C,g,\n{BODY}").notes[0]


@pytest.mark.parametrize("header", ["0,1,2,3", "0,1,2,y", "400,410,420,class"])
def test_numbers_as_names(read, header):
    dataset = read(header + "\n5,3.5,8,0\n4,4.0,1,1\n")
    assert dataset.x.tolist() == [[5, 3.5, 8], [4, 4, 1]]


@pytest.mark.parametrize("text", ["0,1,2,3\n4,5,6,7\n", "0,1,2,target\n4,5,6,no\n1,1,1,target\n"])
def test_a_first_row_that_counts_up_is_data(read, text):
    assert read(text).x[0].tolist() == [0, 1, 2]


COUNTS = np.random.default_rng(0).integers(0, 900, (40, 12))


def lines_of(rows, *ends):
    return "".join(
        ",".join(map(str, [*row, *end])) + "\n" for row, *end in zip(rows, *ends, strict=True)
    )


@pytest.mark.parametrize("units", [False, True])
@pytest.mark.parametrize(
    "header",
    [
        "400,410,420,state",
        "400,410,420,fruit",
        "450,500,550,570,600,650,fruit",
        "940,850,660,state",
        "450.5,500,555.25,570,state",
        "0,1,2",
        "0,1,2,3",
        "1,2,3,4,5",
        "410,435,460,485,510,535,560,585,645,705,900,940",
    ],
)
def test_a_header_of_numbers_over_whole_numbers(read, tmp_path, header, units):
    *names, last = header.split(",")
    x, y = COUNTS[:, : len(names)], np.resize(["green", "ripe"] if last.isalpha() else [0, 1], 40)
    dataset = read(f"{header}\n" + ("nm," * len(names) + "-\n") * units + lines_of(x, y))
    assert (dataset.x.tolist(), dataset.description.features) == (x.tolist(), tuple(names))
    assert len(dataset.description.labels) == 2
    (tmp_path / "t.csv").write_text(lines_of([names, *x[:2]]))
    later = read_for(dataset.description, len(names), tmp_path / "t.csv", labelled=False)
    assert later.x.tolist() == x[:2].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "7,1,5,rare\n" + lines_of(COUNTS[:, :3], "ab" * 20),
        "1,2,3,a\n" + lines_of(COUNTS[:, :3], "b" * 40) * 4 + "5,1,4,a\n",
        "1,2,3,a\n5,1,9,b\n2,2,1,b\n",
        "ann,1,2,9\n" + "".join(f"n{a},{a},{b},{c}\n" for a, b, c in COUNTS[:, :3]),
        "10,20,30\n" + lines_of(COUNTS[:, :3]),
        lines_of(np.arange(20)[:, None] * 7 % 11 + np.arange(5)),
        "197,240,433,rare\n" + lines_of(COUNTS[:, :3], "ab" * 20),
        "0,20,100\n" + lines_of(COUNTS[:, :3] + 0.5),
        "10,20,30,40\n" + lines_of(COUNTS[:, :4]),
        "0,1,2,3\n" + lines_of(COUNTS[:, :4] % 5),
    ],
    ids=[
        "lone class",
        "class comes back late",
        "short",
        "named rows",
        "chance",
        "every row counts",
        "lone class in order",
        "whole over fractions",
        "round numbers",
        "ratings",
    ],
)
def test_a_first_row_that_only_resembles_a_header_is_data(read, text):
    assert len(read(text, ignore=[1] if "ann" in text else None)) == text.count("\n")


@pytest.mark.parametrize("units", ["°C,-,-", "[°C],1,", "1/s,-", "-,g,-", "-,-,", "%,1/min,text"])
def test_a_row_of_units_gets_no_answer(read, tmp_path, units):
    about = read(CLEAN).description
    (tmp_path / "t.csv").write_text(f"{HEADER}\n{units}\n{BODY}", "utf-8")
    later = read_for(about, 2, tmp_path / "t.csv", labelled=False)
    assert (later.x.tolist(), later.answered) == (X, None)


@pytest.mark.parametrize("spelled", ["0.50;1.0;2.250", "0,50;1;2,25", "5e-1;1;2.25"])
def test_labels_that_the_first_release_named_by_their_value(tmp_path, spelled):
    about = Description("classify", ("0.5", "1", "2.25"))
    (tmp_path / "t.csv").write_text("a;y\n" + "".join(f"7;{y}\n" for y in spelled.split(";")))
    assert read_for(about, 1, tmp_path / "t.csv", labelled=True).y.tolist() == [0, 1, 2]
    (tmp_path / "t.csv").write_text("a,y\n1,0.5\n7,0.50\n")
    with pytest.raises(UmlpError, match=r"'0\.50' is not one of the model's"):
        read_for(about, 1, tmp_path / "t.csv", labelled=True)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.mat", "a MATLAB file.* scipy.io.loadmat"),
        ("my memo.M4A", "ffmpeg -i '.*my memo.M4A' '.*my memo.wav'"),
        ("a.parquet.gz", "an Arrow table"),
        ("a.csv", "binary data"),
    ],
)
@pytest.mark.parametrize("values", [COUNTS, COUNTS / 7, (COUNTS * 73).astype("u1")])
def test_binary_files_are_named_and_never_parsed(tmp_path, name, message, values):
    (tmp_path / name).write_bytes(b"MATLAB 5.0 MAT-file\n1,2\n" + values.tobytes())
    with pytest.raises(UmlpError, match=message):
        read_training(tmp_path / name)


def test_a_capture_with_noise_at_its_start_and_padding_at_its_end_is_text(read):
    noise = np.random.default_rng(0).bytes(200).replace(b"\n", b"").replace(b"\r", b"")
    text = noise + b"\n\n" + lines_of(COUNTS[:, :3], "ab" * 20).encode() + bytes(4096)
    assert read(text).x.tolist() == COUNTS[:, :3].tolist()


def test_what_micropython_prints(read):
    assert read("(1.5, True, 0)\n(-2, False, 1)\n").x.tolist() == [[1.5, 1], [-2, 0]]


def test_decimal_commas_that_come_late(read):
    dataset = read("a;b\n" + "5;0\n3;1\n" * 200 + "2,5;1\n")
    assert dataset.x[-1] == 2.5


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("at", [0, 2, 4])
@pytest.mark.parametrize(
    "damaged",
    [
        "1.52,café",
        "1.52.5,3,café",
        "1.5,2,café3.5,4,茶",
        "1.5,2,café,9",
        "1.5,,café",
        ",2,café",
        "1.5,2,",
        "1.5,2",
        "25",
        "nan,2,café",
        "1.5,-inf,café",
        "1e39,2,café",
        "1_5,2,café",
        "#DIV/0!,2,café",
        "1.5,2,#N/A",
        "1.5x,2,café",
        '"1.5,2,café',
        "1.5,2,caf\0",
    ],
)
def test_a_damaged_row_is_skipped_and_told_by_file_and_line(read, damaged, at, header):
    rows = BODY.splitlines()
    rows.insert(at, damaged)
    dataset = read("\n".join([HEADER] * header + rows))
    assert (dataset.x.tolist(), dataset.y.tolist()) == (X, [0, 1, 0, 1])
    assert re.match(rf"Skipped 1 of 5 rows:\n.*t\.csv, line {at + 1 + header}:", dataset.notes[0])


def test_lines_count_blank_rows_and_breaks_in_cells(read):
    dataset = read(CLEAN + '\n1,2,"two\nlines"\n3,,café\n')
    assert "line 9: column load is empty" in dataset.notes[0]
    assert "two lines" in dataset.description.labels


def test_a_damaged_target_does_not_turn_numbers_into_classes(read):
    dataset = read("x,y\n1,0.5\n5,1.5\n2,3.1.2\n3,2.5\n")
    assert dataset.y.tolist() == [[0.5], [1.5], [2.5]]
    assert "line 4: column y holds '3.1.2'" in dataset.notes[0]


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        (["2.1", "2.10", "hall", "lobby", "yard"], None),
        (["2.1", "2.10", "3.0"], "classify"),
        (["AM7", "Am7", "café", "café."], None),
        (["12345678901234567890", "12345678901234567891"], None),
        (["9007199254740992", "9007199254740993"], None),
        (["007", "07", "7"], None),
        (["01", "02"], None),
        (["#1", "#2"], None),
    ],
)
def test_labels_are_text(read, tmp_path, labels, task):
    rows = [f"{at * at % 11},{at * 3 % 7},{label}\n" for at, label in enumerate(labels * 4)]
    dataset = read("a,b,kind\n" + "".join(rows), task=task)
    assert [dataset.description.labels[at] for at in dataset.y] == labels * 4
    again = read_for(dataset.description, 2, tmp_path / "t.csv", labelled=True)
    assert again.y.tolist() == dataset.y.tolist()


def test_labels_that_look_alike_are_pointed_out(read):
    assert "'CAFÉ', 'café' are different classes" in read(CLEAN + "1,2,CAFÉ\n").notes[0]


def test_a_label_in_another_case_is_not_taken_for_the_models(read, tmp_path):
    about = read("a,chord\n1,Am7\n2,G\n").description
    (tmp_path / "t.csv").write_text("a,chord\n1,AM7\n")
    with pytest.raises(UmlpError, match="'AM7' is not one of the model's"):
        read_for(about, 1, tmp_path / "t.csv", labelled=True)


def test_whole_labels_saved_as_floats(read, tmp_path):
    about = read("a,y\n5,1.000e+00\n3,2.000e+00\n").description
    assert about.labels == ("1", "2")
    (tmp_path / "t.csv").write_text("a,y\n1,2.0\n2,1\n4,2\n")
    assert read_for(about, 1, tmp_path / "t.csv", labelled=True).y.tolist() == [1, 0, 1]


@pytest.mark.parametrize("labels", [["2.1", "2.10"], ["2.1", "2.2", "2.3", "hall"]])
def test_labels_that_may_be_names_or_amounts_need_the_task(read, labels):
    with pytest.raises(UmlpError, match="--task classify"):
        read("a,y\n" + "".join(f"{at % 3},{label}\n" for at, label in enumerate(labels * 4)))


@pytest.mark.parametrize("mark", ["#", "# "])
def test_rows_that_are_commented_out(read, mark):
    dataset = read(f"room,a\nattic,1\n{mark}attic,9\nhall,2\n{mark}yard,9\n", label="room")
    assert (dataset.x.tolist(), dataset.description.labels) == ([[1], [2]], ("attic", "hall"))
    assert "skipped 2 of 4 rows as # comments, the first on line 3" in dataset.notes[0]
    assert read(CLEAN.replace("0.125", f"{mark}1,2,old\n0.125")).x.tolist() == X


@pytest.mark.parametrize("labels", [("#1", "#2"), ("#1", "none")])
def test_a_label_may_start_with_a_hash(read, labels):
    text = "bin,a\n{0},1\n{1},5\n{0},2\n".format(*labels)
    assert read(text, label="bin").description.labels == labels


def test_a_cut_label_is_pointed_out(read):
    assert "line 14: the only 'caf'" in read(CLEAN + BODY * 2 + "1,2,caf\n").notes[0]


def test_a_capture_that_is_stopped_inside_a_label(read):
    dataset = read(CLEAN + "1,2,café\n1,2,caf")
    assert (len(dataset), dataset.description.labels) == (5, ("café", "茶"))
    assert "line 7: the line is cut" in dataset.notes[0]


@pytest.mark.parametrize(
    ("encoding", "separator"),
    [("cp1252", ";"), ("utf-16", "\t"), ("utf-16-be", "\t"), ("utf-8-sig", ",")],
)
def test_excels_encodings(read, encoding, separator):
    text = CLEAN.replace("茶", "thé €").replace("temp", "°C").replace(",", separator)
    text = ("\ufeff" if encoding == "utf-16-be" else "") + text.replace("\n", "\r\n")
    dataset = read(text.encode(encoding))
    assert dataset.x.tolist() == X
    assert dataset.description.features == ("°C", "load")
    assert dataset.description.labels == ("café", "thé €")


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("names", [["1", "2", "3", "4"], ["9", "2", "40", "7"], [*"wxyz"]])
def test_the_header_of_r_is_one_name_short(read, names, separator):
    rows = [f'"{name}",{row}' for name, row in zip(names, BODY.splitlines(), strict=True)]
    dataset = read("\n".join(['"temp","load","kind"', *rows]).replace(",", separator))
    assert (dataset.x.tolist(), dataset.description.features) == (X, ("temp", "load"))


@pytest.mark.parametrize("header", ["a,b,c,fault", "400,410,420,state", "1,2,3,state"])
def test_a_header_that_resembles_a_row(read, header):
    dataset = read(header + "\n1.5,7,3,ok\n2.5,4,9,fault\n0.5,6,2,ok\n3.5,5,8,fault\n")
    assert dataset.description.features == tuple(header.split(",")[:3])
    assert dataset.y.tolist() == [1, 0, 1, 0]
    assert len(dataset.notes) == header[0].isdecimal()


@pytest.mark.parametrize("name", ["id", "ms"])
def test_a_last_clock_or_counter_is_no_label_unless_named(read, name):
    text = f"a,b,{name}\n" + "".join(f"{at * 7 % 5},{at % 3},{at}\n" for at in range(30))
    with pytest.raises(UmlpError, match=f"the last column, {name}, .*: give --label"):
        read(text)
    assert read(text, label=name).description.labels == (name,)


def test_a_table_with_no_numbers(read):
    body = "sun,calm,yes\nrain,calm,yes\nsun,gale,no\nrain,gale,no\nsun,gale,yes\n"
    for text in (body, "sky,wind,sail\n" + body):
        assert read(text, label="3").x[:, 1::2].tolist() == [[1, 0], [0, 0], [1, 1], [0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows of data"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged gzip"),
        (CLEAN.replace("1200", '"1,200"'), "thousands separator"),
        (SEMICOLONS.replace(".", ",").replace("1200", "1.200"), "thousands separator"),
        ("a\tb\n1,200\tx\n15\ty\n", "thousands separator"),
        ("a;b\n1.200;x\n15;y\n", "thousands separator"),
        ("a;b\n1 200,5;2 100\n1 300,5;3 100\n", "thousands separator"),
        ("a,y\n" + "".join(f"{n % 3},{n}.5 kg\n" for n in range(9)), "line 2: .* a quantity"),
        (CLEAN.replace("-3.25", "(3.25)"), "line 3: .* may be negative"),
        (CLEAN.replace("-3.25", "3.25-"), "line 3: .* may be negative"),
        ("temp\n21,5\n19,25\n", "decimal commas"),
        ("21,50\n19,05\n", "decimal commas"),
        ("1,5\n-0,5\n", "decimal commas"),
        ("a,b\n" + BODY, "2 names but the rows have 3"),
        ("a,b,c,d\n" + BODY, "line 2: the line is cut"),
        ("when,x,y\n10:00,1,2.5\n10:01,3,1.5\nTotal,4,4\n", "line 4: a row of totals"),
        ("[10:15:02] 1.5,2,a\n[10:15:03] 2.5,1,b\n", "column 1 holds 2 different texts"),
        pytest.param("1," * 600_000, "over the limit", id="one endless line"),
        pytest.param(CLEAN * 50 + "1" * 4_000_000, "over the limit", id="a late endless line"),
        pytest.param(gzip.compress(bytes(4_000_000), mtime=0), "over the limit", id="zeros"),
        ("a,b\n1,x\n2,x\n", "every sample has the label 'x'"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(UmlpError, match=message):
        read(text)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_blocks_keep_rows_recordings_and_line_numbers(tmp_path, monkeypatch, end):
    monkeypatch.setattr(parsing, "BLOCK", 17)
    text = CLEAN + "".join(f"\n{BODY}" for _ in range(30))
    path = tmp_path / "t.csv"
    path.write_text(text, "utf-8", newline=end)
    assert read_training(path).x.tolist() == X * 31
    assert len(read_training(path, ignore="kind", task="anomaly", window=3, hop=3)) == 31
    path.write_text(text + "1,,café\n" + BODY * 9, "utf-8", newline=end)
    assert "line 156: column load is empty" in read_training(path).notes[0]


def test_size_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    for content in (CLEAN * 100, gzip.compress(CLEAN.encode() * 100, mtime=0)):
        with pytest.raises(UmlpError, match="over the limit"):
            read(content)


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_workbook(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [["Kitchen"], [], HEADER.split(","), [21.5, 1200, "a, b"], [-3.25, 15, 7]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    dataset = read_training(tmp_path / "t.xlsx")
    assert (dataset.x.tolist(), dataset.description.labels) == (X[:2], ("7", "a, b"))


@pytest.mark.parametrize("text", [CLEAN, BODY, SAVED["decimal commas"], CLEAN.replace(",", " ")])
def test_edited_text_is_read_or_refused(read, text):
    chance, accepted = random.Random(0), 0
    for _ in range(int(os.environ.get("UMLP_TABLE_EDITS", 60))):
        edited = list(text)
        for _ in range(chance.randint(1, 4)):
            edited[chance.randrange(len(text))] = chance.choice([*',;"\n\r\t\0 .-1e#', ""])
        with contextlib.suppress(UmlpError):
            assert np.isfinite(read("".join(edited)).x).all()
            accepted += 1
    assert accepted


@pytest.mark.parametrize("seed", range(10))
def test_damaged_lines_cost_no_other_row(read, monkeypatch, seed):
    monkeypatch.setattr(parsing, "BLOCK", 300)
    chance = random.Random(seed)
    rows = [[chance.randint(-999, 999) / 8 for _ in range(3)] for _ in range(150)]
    lines = [",".join([*map(str, row), chance.choice("ab")]) for row in rows]
    damaged = chance.sample(range(150), 12)
    for at in damaged:
        line = lines[at]
        forms = [line[:-3], line + line, '"' + line, "\0" + line, "x" + line, line + ",,7"]
        lines[at] = chance.choice([*forms, line.partition(",")[2]])
    dataset = read("x,y,z,kind\n" + "\n".join(lines) + "\n")
    assert dataset.x.tolist() == [row for at, row in enumerate(rows) if at not in damaged]
    assert dataset.notes[0].startswith("Skipped 12 of 150 rows")
