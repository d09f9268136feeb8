"""The real torchvision loaders, on small stand-ins that a server on loopback hands out."""

import gzip
import hashlib
import io
import pickle
import struct
import tarfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from sweeps import tables
from torchvision import datasets

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.images.named import find_images

PIXELS = np.random.default_rng(0).integers(256, size=(30, 32, 32, 3), dtype=np.uint8)
LABELS = np.arange(30) % 10
BY_HAND = Path("cache/archives")
NAMES = ["cifar10", "cifar100", "svhn", "fashion-mnist"]


def md5(content):
    return hashlib.md5(content).hexdigest()


def cifar_files(kind, base, monkeypatch):
    rows = PIXELS.transpose(0, 3, 1, 2).reshape(30, -1)
    key = "labels" if kind is datasets.CIFAR10 else "fine_labels"
    batch = pickle.dumps({"data": rows, key: LABELS.tolist()})
    meta = pickle.dumps({kind.meta["key"]: list("abcdefghij")})
    train, test = kind.train_list[0][0], kind.test_list[0][0]
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in {train: batch, test: batch, kind.meta["filename"]: meta}.items():
            member = tarfile.TarInfo(f"{kind.base_folder}/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    monkeypatch.setattr(kind, "url", f"{base}/{kind.filename}")
    monkeypatch.setattr(kind, "tgz_md5", md5(buffer.getvalue()))
    monkeypatch.setattr(kind, "train_list", [[train, md5(batch)]])
    monkeypatch.setattr(kind, "test_list", [[test, md5(batch)]])
    monkeypatch.setattr(kind, "meta", {**kind.meta, "md5": md5(meta)})
    return {kind.filename: buffer.getvalue()}


def svhn_files(base, monkeypatch):
    buffer = io.BytesIO()
    digits = np.where(LABELS == 0, 10, LABELS)[:, None]
    scipy.io.savemat(buffer, {"X": PIXELS.transpose(1, 2, 3, 0), "y": digits})
    names = {part: f"{part}_32x32.mat" for part in ("train", "test")}
    listed = {
        part: [f"{base}/{name}", name, md5(buffer.getvalue())] for part, name in names.items()
    }
    monkeypatch.setattr(datasets.SVHN, "split_list", listed)
    return dict.fromkeys(names.values(), buffer.getvalue())


def fashion_files(base, monkeypatch):
    images = struct.pack(">4I", 2051, 30, 28, 28) + PIXELS[:, 2:30, 2:30, 0].tobytes()
    labels = struct.pack(">2I", 2049, 30) + LABELS.astype(np.uint8).tobytes()
    files = {
        name: gzip.compress(images if "images" in name else labels)
        for name, _ in datasets.FashionMNIST.resources
    }
    monkeypatch.setattr(datasets.FashionMNIST, "mirrors", [f"{base}/"])
    monkeypatch.setattr(datasets.FashionMNIST, "resources", [(n, md5(c)) for n, c in files.items()])
    return files


@pytest.fixture(autouse=True)
def server(server, monkeypatch, set_cifar_mirror):
    """Every dataset's address is pointed here, so no test can reach the real ones."""
    set_cifar_mirror(f"{server.base}/mirror/")
    server.by_dataset = {
        "cifar100": cifar_files(datasets.CIFAR100, server.base, monkeypatch),
        "cifar10": cifar_files(datasets.CIFAR10, server.base, monkeypatch),
        "svhn": svhn_files(server.base, monkeypatch),
        "fashion-mnist": fashion_files(server.base, monkeypatch),
    }
    server.files = {n: c for files in server.by_dataset.values() for n, c in files.items()}
    server.replies.update({f"/{name}": [(200, body)] for name, body in server.files.items()})
    BY_HAND.mkdir(parents=True)
    return server


def fetch(cli, *names):
    return cli("fetch", "--suite", "vision", *(f"--dataset={name}" for name in names))


def assert_fetched(name):
    images = find_images(name, ColumnChoices()).load(None)
    grey = np.pad(PIXELS[:, 2:30, 2:30, :1], [(0, 0), (2, 2), (2, 2), (0, 0)])
    np.testing.assert_array_equal(images.train, grey if name == "fashion-mnist" else PIXELS)
    np.testing.assert_array_equal(images.test_labels, LABELS)
    assert images.class_names[1] == {"svhn": "1", "fashion-mnist": "Trouser"}.get(name, "b")


@pytest.mark.parametrize("name", NAMES)
def test_a_dataset_is_downloaded_once(cli, server, name):
    assert fetch(cli, name).exit_code == 0
    assert_fetched(name)
    server.requests.clear()
    assert (fetch(cli, name).exit_code, server.requests) == (0, [])


@pytest.mark.parametrize("name", NAMES)
def test_archives_placed_by_hand_need_no_request(cli, server, name):
    for file, content in server.by_dataset[name].items():
        if name == "fashion-mnist":  # Like Debian's copies, whose MD5 sums are not torchvision's.
            content = gzip.compress(gzip.decompress(content), 1)
        (BY_HAND / file).write_bytes(content)
    assert (fetch(cli, name).exit_code, server.requests) == (0, [])
    assert_fetched(name)


def test_unpacked_files_placed_by_hand_are_accepted(cli, server):
    with tarfile.open(fileobj=io.BytesIO(server.files["cifar-10-python.tar.gz"])) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # From Python 3.11.4.
        archive.extractall(BY_HAND)
    assert (fetch(cli, "cifar10").exit_code, server.requests) == (0, [])
    assert_fetched("cifar10")


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("cifar10", "cifar-10-python.tar.gz"),
        ("svhn", "test_32x32.mat"),
        ("fashion-mnist", "t10k-labels-idx1-ubyte.gz"),
        ("fashion-mnist", "train-images-idx3-ubyte"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(cli, server, name, file):
    content = server.files.get(file) or gzip.decompress(server.files[f"{file}.gz"])
    (BY_HAND / file).write_bytes(content[:-10])
    result = fetch(cli, name, "cifar100")
    assert (result.exit_code, f"{file} is damaged" in result.stderr) == (1, True)
    assert (BY_HAND / file).read_bytes() == content[:-10]
    assert_fetched("cifar100")


@pytest.mark.parametrize("fault", ["forbidden", "other", "silent"])
def test_a_failed_download_says_what_to_do_and_leaves_nothing(cli, server, fault, limits):
    limits(stall_seconds=0.2)
    replies = {"forbidden": (403, b""), "other": (200, b"other"), "silent": server.never_answer}
    server.replies["/cifar-10-python.tar.gz"] = [replies[fault]]
    result = fetch(cli, "cifar10")
    assert (result.exit_code, "put cifar-10-python.tar.gz in" in result.stderr) == (1, True)
    assert {path.suffix for path in Path("cache").rglob("*") if path.is_file()} <= {".lock"}


@pytest.mark.parametrize("name", NAMES)
def test_the_next_command_downloads_only_the_file_that_broke(cli, server, name):
    file, content = list(server.by_dataset[name].items())[-1]
    server.replies[f"/{file}"] = [(200, content[:5], len(content)), (200, content)]
    assert fetch(cli, name).exit_code == 1
    server.requests.clear()
    assert fetch(cli, name).exit_code == 0
    assert server.requests == [f"/{file}"]
    assert_fetched(name)
    assert {path.suffix for path in Path("cache/images").iterdir()} <= {".npz", ".lock"}


@pytest.mark.parametrize("name", NAMES[:2])
def test_cifar_goes_on_from_the_mirror_but_only_with_the_same_bytes(cli, server, name):
    ((file, content),) = server.by_dataset[name].items()
    server.replies[f"/{file}"] = [(403, b"")]
    server.replies[f"/mirror/{file}"] = [(200, content + b"other")]
    assert "fails its checksum" in fetch(cli, name).stderr
    server.replies[f"/mirror/{file}"] = [(200, content)]
    assert fetch(cli, name).exit_code == 0
    assert_fetched(name)


def test_run_fetches_on_demand_and_a_lost_download_keeps_its_results(cli, server):
    command = ["run", "--suite", "vision", "--dataset", "svhn", "--dataset", "cifar10"]
    command += ["--model", "narrow-resnet", "--steps", 1, "--splits", 1, "--device", "cpu"]
    (BY_HAND / "test_32x32.mat").write_bytes(b"damaged")
    assert cli(*command).exit_code == 1
    assert "lacks downloads" in cli("status").stdout
    (BY_HAND / "test_32x32.mat").unlink()
    assert cli(*command).exit_code == 0
    assert set(tables()[0]["dataset"]) == {"svhn", "cifar10"}

    Path("cache/images/svhn.npz").unlink()
    server.replies.clear()
    assert cli(*command).exit_code == 1
    assert set(tables()[0]["dataset"]) == {"svhn", "cifar10"}
