import json
from pathlib import Path

import numpy as np
import pytest
import toy
from PIL import Image
from sklearn.model_selection import train_test_split
from sweeps import tables

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.images.named import image_collection, open_images
from rtc_bench.errors import InputError

TOY = toy.images(n_train=30, n_test=9)
ARRAYS = {
    "x_train": TOY.train,
    "y_train": TOY.train_labels,
    "x_test": TOY.test,
    "y_test": TOY.test_labels,
}


def from_npz(**changes):
    np.savez("own.npz", **{key: a for key, a in {**ARRAYS, **changes}.items() if a is not None})
    return open_images(Path("own.npz"), ColumnChoices())[0].load(None)


def write_folder(root, pixels, labels):
    for index, (image, label) in enumerate(zip(pixels, labels, strict=True)):
        Path(root, f"class {label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(Path(root, f"class {label}", f"{index:03}.PNG"))


@pytest.mark.parametrize(
    ("images", "labels"),
    [
        (lambda x: x.transpose(0, 3, 1, 2), lambda y: y[:, None]),
        (lambda x: (x / 255).astype(np.float32), lambda y: y + 1.0),
        (lambda x: x.astype(np.int64), lambda y: np.array(["ant", "bee", "cat"])[y]),
    ],
)
def test_usual_array_layouts_give_the_same_data(images, labels):
    changed = {key: (images if key[0] == "x" else labels)(a) for key, a in ARRAYS.items()}
    assert from_npz(**changed).fingerprint() == TOY.fingerprint()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y_test": None}, "needs x_train, y_train, x_test, y_test"),
        ({"y_train": np.array([print] * 30)}, "plain arrays"),
        ({"y_train": np.zeros(7)}, "one label for each of 30"),
        ({"y_train": np.full(30, 0.5)}, "fractions"),
        ({"y_train": np.zeros(30)}, "one class"),
        ({"x_train": TOY.train.reshape(30, -1)}, r"shape \(30, 3072\)"),
        ({"x_train": TOY.train - 128.0}, "from 0 to 255"),
        ({"x_test": TOY.test[..., 0]}, "grey"),
        ({"x_train": TOY.train[:5], "y_train": np.arange(5)}, "too few"),
    ],
)
def test_bad_arrays_name_their_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        from_npz(**changes)


def test_train_and_test_folders_give_their_images_and_ignore_litter():
    write_folder("set/Train", TOY.train, TOY.train_labels)
    write_folder("set/test", TOY.test, TOY.test_labels)
    for litter in (".DS_Store", "Thumbs.db", "._000.PNG", "notes.txt"):
        Path("set/Train/class 0", litter).write_text("no image")
    images = open_images(Path("set"), ColumnChoices())[0].load(None)
    by_class = np.argsort(TOY.train_labels, kind="stable")
    np.testing.assert_array_equal(images.train, TOY.train[by_class])
    np.testing.assert_array_equal(images.test_labels, np.sort(TOY.test_labels))
    assert "Files not used: 1, such as Train/class 0/notes.txt." in images.notes


def test_any_size_and_mode_becomes_32_by_32_rgb():
    for name in ("a", "b", "c"):
        Path("set/train", name).mkdir(parents=True)
    Path("set/test/a").mkdir(parents=True)
    Image.fromarray(TOY.test[0]).save("set/test/a/0.png")
    for index in range(7):
        Image.new("I;16", (64, 90), 100 * 256).save(f"set/train/a/{index}.png")
        Image.new("RGBA", (20, 9), (200, 0, 0, 128)).save(f"set/train/b/{index}.png")
        Image.new("L", (32, 32), 7).convert("P").save(f"set/train/c/{index}.gif")
    images = open_images(Path("set"), ColumnChoices())[0].load(None)
    assert images.train.shape == (21, 32, 32, 3)
    assert images.train[::7, 16, 16].tolist() == [[100] * 3, [100, 0, 0], [7] * 3]
    assert "resized" in images.notes[-1]


def test_a_damaged_image_is_named(cli):
    write_folder("set", TOY.train, TOY.train_labels)
    path = next(Path("set").rglob("*.PNG"))
    path.write_bytes(path.read_bytes()[:100])
    result = cli("run", "--suite", "vision", "--data", "set")
    assert (result.exit_code, f"{path} is damaged" in result.stderr) == (2, True)


def test_a_folder_for_each_class_trains_and_plots(cli, unrendered):
    write_folder("my $pets$", TOY.train, TOY.train_labels)
    flags = ["--suite", "vision", "--data", "my $pets$"]
    result = cli("run", *flags, "--steps", 2, "--splits", 2, "--device", "cpu")
    assert (result.exit_code, "20% of the images is the test set" in result.stderr) == (0, True)
    scores, curves = tables()
    assert set(scores["criterion"]) == {
        *("logloss", "brier", "error", "ts-refinement", "logloss-top10", "auto-refinement"),
        *(f"ts-refinement-prior{kept}" for kept in ("", "-top10", "-top10-weights")),
    }
    assert set(scores["dataset"]) == {"my $pets$"}
    np.testing.assert_allclose(curves["val_ts_refinement"], curves["val_refinement"], rtol=1e-6)
    written = cli("plot", "--figure=boxplot", "--figure=table-*").stdout.splitlines()
    drawn = {Path(line).name for line in written}
    assert {"boxplot", "table-narrow-resnet.md", "table-narrow-wrn.tex"} <= drawn
    (listed,) = json.loads(cli("datasets", *flags, "--json").stdout)
    assert (listed["rows"], listed["classes"]) == (30, 3)


def test_the_cosine_run_and_the_precision_are_runs_of_their_own(cli):
    command = ["run", "--suite", "vision", "--preset", "standard", "--device", "cpu"]
    command += ["--max-rows", 20, "--steps", 2, "--splits", 1]
    assert "Training 3 runs" in cli(*command).stderr
    assert "Nothing to train" in cli(*command, "--recipe", "cosine").stderr
    curves = tables()[1].query("model == 'narrow-resnet' and step == 2").set_index("experiment")
    assert set(curves.index) == {"vision-standard", "vision-standard-cosine"}
    assert curves["val_logloss"].nunique() == 2
    command += ["--recipe=cosine", "--experiment=narrower"]
    assert "Training 1 run " in cli(*command, "--precision=bfloat16").stderr
    again = cli(*command).stderr
    assert ("Going on in bfloat16" in again, "Nothing to train" in again) == (True, True)


def test_each_seed_redraws_the_split_and_normalises_by_its_training_images():
    (source,) = image_collection("bundled")
    images = source.load(None)
    assert source.path.stat().st_size <= 4_000_000
    assert np.bincount(images.train_labels).tolist() == [600] * 10
    split = images.split(3)
    train, val = train_test_split(images.train, train_size=0.9, random_state=3)
    np.testing.assert_array_equal(split.problem.val.pixels, val)
    np.testing.assert_allclose(split.problem.test.normalisation, [[train.mean()], [train.std()]])


def test_colour_images_with_class_names_load_unchanged():
    images = from_npz(class_names=["plane", "car", "bird"])
    np.testing.assert_array_equal(images.test, TOY.test)
    assert (images.class_names, images.notes) == (("plane", "car", "bird"), ())
