"""The standard datasets, from files placed by hand or from the network.

torchvision gives the addresses and checksums, and reads the files. Its own downloads are not used,
as they have no timeout and can leave a part of a file behind.
"""

import gzip
import math
import shutil
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from torchvision import datasets
from torchvision.datasets.utils import check_md5, extract_archive

from rtc_bench.data.cache import cache_folder
from rtc_bench.data.downloading import download
from rtc_bench.data.fetching import FetchError, Say
from rtc_bench.files import atomic_write, copy_file
from rtc_bench.npz import save_arrays

_KINDS = {
    "cifar10": datasets.CIFAR10,
    "cifar100": datasets.CIFAR100,
    "svhn": datasets.SVHN,
    "fashion-mnist": datasets.FashionMNIST,
}
_IDX_FOLDER = Path("FashionMNIST", "raw")
# PaddlePaddle's copies, for which its paddle.vision.datasets lists the same MD5 sums.
CIFAR_MIRROR = "https://dataset.bj.bcebos.com/cifar/"


def download_images(name: str, path: Path, say: Say) -> None:
    """Make `path`, an .npz file as `arrays.read_npz` reads it. The caller holds its lock."""
    kind, by_hand, scratch = _KINDS[name], cache_folder() / "archives", path.with_suffix(".partial")
    by_hand.mkdir(exist_ok=True)
    place = _place_idx_files if kind is datasets.FashionMNIST else _place_checked_files
    archives = place(kind, by_hand, scratch)
    for archive, (url, md5) in archives.items():
        archive.parent.mkdir(parents=True, exist_ok=True)
        try:
            if not archive.exists():
                _download_archive(url, archive, md5, say)
        except FetchError as error:
            names = " and ".join(one.name for one in archives)
            raise FetchError(f"{error} You can put {names} in {by_hand} by hand.") from error
        if archive.suffix == ".gz":
            extract_archive(archive)
    save_arrays(path, **_part(kind, scratch, "train") | _part(kind, scratch, "test"))
    shutil.rmtree(scratch)


def _download_archive(url: str, archive: Path, md5: str, say: Say) -> None:
    try:
        download(url, archive, f"md5:{md5}", say)
    except FetchError as error:
        if not archive.name.startswith("cifar"):
            raise
        say(f"  Going on from {CIFAR_MIRROR}, as the first host failed: {error}")
        download(CIFAR_MIRROR + archive.name, archive, f"md5:{md5}", say)


def _part(kind: Any, root: Path, part: str) -> dict[str, Any]:
    if kind is datasets.SVHN:
        loaded = kind(root, split=part)
        pixels, labels, names = loaded.data.transpose(0, 2, 3, 1), loaded.labels, range(10)
    else:
        loaded = kind(root, train=part == "train")
        pixels, labels, names = loaded.data, loaded.targets, loaded.classes
    return {f"x_{part}": np.ascontiguousarray(pixels), f"y_{part}": labels, "class_names": names}


def _place_checked_files(kind: Any, by_hand: Path, scratch: Path) -> dict[Path, tuple[str, str]]:
    """Copy what the user has, packed or not. Returns the URL and MD5 of each archive needed."""
    if kind is datasets.SVHN:
        archives, unpacked = [kind.split_list[part] for part in ("train", "test")], {}
    else:
        archives = [(kind.url, kind.filename, kind.tgz_md5)]
        listed = [*kind.train_list, *kind.test_list, (kind.meta["filename"], kind.meta["md5"])]
        unpacked = {f"{kind.base_folder}/{file}": md5 for file, md5 in listed}
    for file, md5 in ({file: md5 for _, file, md5 in archives} | unpacked).items():
        if (by_hand / file).exists():
            if not check_md5(by_hand / file, md5):
                raise FetchError(f"{by_hand / file} is damaged (wrong MD5). Replace or remove it.")
            copy_file(by_hand / file, scratch / file)
    if unpacked and all((by_hand / file).exists() for file in unpacked):
        return {}
    return {scratch / file: (url, md5) for url, file, md5 in archives}


def _place_idx_files(kind: Any, by_hand: Path, scratch: Path) -> dict[Path, tuple[str, str]]:
    """The same, checked by content: Debian's copies are whole, but have other MD5 sums."""
    needed = {}
    for archive, md5 in kind.resources:
        file = archive.removesuffix(".gz")
        places = [by_hand / sub / name for sub in (Path(), _IDX_FOLDER) for name in (file, archive)]
        if found := next(filter(Path.exists, places), None):
            with atomic_write(scratch / _IDX_FOLDER / file) as copy:
                copy.write(_whole_idx(found))
        else:
            needed[scratch / _IDX_FOLDER / archive] = (kind.mirrors[0] + archive, md5)
    return needed


def _whole_idx(path: Path) -> bytes:
    try:
        content = path.read_bytes()
        content = gzip.decompress(content) if path.suffix == ".gz" else content
        n_axes = 3 if "images" in path.name else 1
        magic, *shape = struct.unpack_from(f">{1 + n_axes}I", content)
        if magic == 2048 + n_axes and len(content) == 4 * (1 + n_axes) + math.prod(shape):
            return content
    except (gzip.BadGzipFile, EOFError, zlib.error, struct.error):
        pass
    raise FetchError(f"{path} is damaged or cut short. Replace or remove it.")
