"""Background recordings, and the groups of audio and image files."""

import numpy as np
import pytest
from PIL import Image

from sounds import save
from umlp_host import UmlpError
from umlp_host.data import read_training
from umlp_host.data.holdout import rotations

RATE, PEOPLE = 1000, ("anna", "bo", "cy")


def write(folder, pattern, radio=0):
    """Files whose every value tells their person. A radio's values count up from 1,000."""
    for number, person in enumerate(PEOPLE, 1):
        for name in ("no", "yes"):
            for take in range(3):
                path = folder / pattern.format(person=person, name=name, take=take)
                if path.suffix == ".wav":
                    save(path, np.full(100, number), RATE)
                else:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    Image.new("L", (4, 4), number).save(path)
    if radio:
        save(folder / "other" / "radio.wav", 1000 + np.arange(radio), RATE)
    return folder


def test_long_background_is_cut_up_whole_and_does_not_set_the_length(tmp_path):
    data = read_training(write(tmp_path, "{name}/{person}{take}.wav", radio=3050))
    background = data.x[data.y == data.description.labels.index("other")]
    assert background.shape == (31, 100)
    assert background[:30].ravel().tolist() == [*range(1000, 4000)]
    assert {*range(4000, 4050)} <= {*background[30]}
    assert not any("loudest" in note for note in data.notes)


@pytest.mark.parametrize("suffix", [".wav", ".png"])
@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("{name}/{person}_{take}", {"group": "1"}),
        ("{name}/{take}-{person}", {"group": [2]}),
        ("{name}/{person}/{take}", {"group": "folder", "classes_by": "top"}),
        ("{person}/{name}/{take}", {"group": "folder", "classes_by": "folder"}),
    ],
)
def test_whole_people_are_held_out(tmp_path, pattern, options, suffix):
    data = read_training(write(tmp_path, pattern + suffix), **options)
    assert "Found 3 groups: anna, bo, cy." in data.notes
    splits = [[{*side.x[:, 0].tolist()} for side in split] for split in rotations(data, 0.3)]
    assert splits == [[{1, 2}, {3}], [{1, 3}, {2}], [{2, 3}, {1}]]


def test_whole_people_are_held_out_of_windows(tmp_path):
    data = read_training(write(tmp_path, "{name}/{person}_{take}.wav"), group="1", window=20)
    assert [len({*split.held_out.x[:, 0]}) for split in rotations(data, 0.1)] == [1, 1, 1]


@pytest.mark.parametrize(
    "pattern", ["{name}/{take}_{person}.wav", "{name}/{take}_{name}{person}.wav"]
)
def test_each_block_has_words_and_background(tmp_path, pattern):
    data = read_training(write(tmp_path, pattern, radio=3000), group="2")
    blocks = [np.bincount(split.held_out.y).tolist() for split in rotations(data, 1 / 3)]
    assert blocks == [[3, 10, 3]] * 3


@pytest.mark.parametrize(("group", "message"), [("speaker", "--group folder"), ("3", "no part 3")])
def test_a_group_that_paths_cannot_give_is_refused(tmp_path, group, message):
    with pytest.raises(UmlpError, match=message):
        read_training(write(tmp_path, "{name}/{person}_{take}.wav"), group=group)


def test_files_with_no_folders_for_people_are_said_to_be_one_group(tmp_path):
    data = read_training(write(tmp_path, "{name}/{person}{take}.wav"), group="folder")
    assert "By --group folder, all the files are of one group." in data.notes


def test_a_lone_word_is_told_to_add_background(tmp_path):
    with pytest.raises(UmlpError, match=r"one folder of files, yes, .* a folder named other"):
        read_training(write(tmp_path, "yes/{person}{take}.wav"))
