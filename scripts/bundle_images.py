"""Rebuild the bundled subset of Fashion-MNIST from Debian's package.

    python scripts/bundle_images.py [DOWNLOAD_FOLDER]

Needs `apt-get` and `dpkg` with Debian 12's package lists.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import numpy as np
from packages import Package

BUNDLED = Path(__file__).parents[1] / "rtc_bench" / "data" / "bundled"
FASHION = Package(
    "Debian", "dataset-fashion-mnist", "0.0~git20200523.55506a9-1",
    "39e172fe32dd318ebb3e512220c3beea2fa47d7e20bab348fb4e0922d6beefc0",
)  # fmt: skip


def first_of_each_class(folder: Path, prefix: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    def read(kind: str, header_bytes: int) -> np.ndarray:
        content = gzip.decompress((folder / f"{prefix}-{kind}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_bytes)

    images, labels = read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)
    rows = np.sort(np.concatenate([np.flatnonzero(labels == k)[:count] for k in range(10)]))
    return images[rows], labels[rows]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        content = FASHION.unpack(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
        folder = content / "usr/share/datasets/fashion-mnist"
        x_train, y_train = first_of_each_class(folder, "train", 600)
        x_test, y_test = first_of_each_class(folder, "t10k", 200)
    path = BUNDLED / "fashion-mnist-subset.npz"
    np.savez_compressed(path, x_train=x_train, y_train=y_train, x_test=x_test, y_test=y_test)
    print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
