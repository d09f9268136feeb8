import json
from pathlib import Path

import pytest
from PIL import Image

from rtc_bench.data.checks import find_warnings
from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.images.named import open_images
from rtc_bench.errors import InputError

INSECTS = ("ant", "bee", "fly")


def load(**layout):
    """Each keyword is a folder, with a subfolder of 8 images for each of its names."""
    for parent, names in layout.items():
        for name in names:
            Path("set", parent, name).mkdir(parents=True)
            for index in range(8):
                Image.new("L", (32, 32), index).save(Path("set", parent, name, f"{index}.png"))
    return open_images(Path("set"), ColumnChoices())[0].load(None)


@pytest.mark.parametrize(
    ("train", "test"), [("train", "val"), ("training", "testing"), ("Training", "Validation")]
)
def test_datasets_shows_the_classes_inside_the_parts(cli, train, test):
    assert load(**{train: INSECTS, test: INSECTS[:2]}).class_names == INSECTS
    (listed,) = json.loads(cli("datasets", "--suite=vision", "--data=set", "--json").stdout)
    assert [(one["name"], one["details"]) for one in listed["columns"]] == [
        ("ant", "8 training and 8 test images"),
        ("bee", "8 training and 8 test images"),
        ("fly", "8 training and 0 test images"),
    ]


@pytest.mark.parametrize(
    ("layout", "said"),
    [
        ({"train": INSECTS, "val": ["images"]}, "val has 'images'"),
        ({"train": INSECTS, "test": ["ant", "bee", "Fly"]}, "test has 'Fly'"),
        ({"seg_train": INSECTS, "seg_test": INSECTS}, "look like parts"),
        ({"TrainSet": INSECTS, "ValSet": INSECTS, "extra": INSECTS}, "look like parts"),
        ({"fold1": INSECTS, "fold2": INSECTS}, "look like parts"),
        ({"test": INSECTS, "val": INSECTS}, "look like parts"),
        ({"train": [""], "test": [""], "val": [""], "dev": [""]}, "look like parts"),
    ],
)
def test_parts_never_become_classes(layout, said):
    with pytest.raises(InputError, match=said):
        load(**layout)


def test_classes_may_have_names_like_those_of_parts():
    names = ("car", "invalid", "train", "valid")
    assert load(**dict.fromkeys(names, ("",))).class_names == names


@pytest.mark.parametrize(
    ("layout", "said"),
    [
        ({"lernen": INSECTS, "pruefen": INSECTS}, "The classes are lernen, pruefen, though each"),
        (
            {"train": INSECTS, "test": [*INSECTS, "wasp"]},
            "without a training image: 'wasp'",
        ),
    ],
)
def test_a_doubtful_layout_gets_a_note(layout, said):
    images = load(**layout)
    assert said in " ".join([*images.notes, *find_warnings(images)])
