"""Pictures survive the conversion to 8 bits, whatever their pixels' type."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.images.named import open_images
from rtc_bench.errors import InputError

# Level and upright ramps from 0 to 1. The test images are half as bright.
RAMP = np.tile(np.linspace(0, 1, 32), (32, 1))
TRAIN = np.array([RAMP] * 10 + [RAMP.T] * 10)
TEST = TRAIN[[0, -1]] / 2
BOTH = np.concatenate([TRAIN, TEST])


def from_files(
    convert, suffix="tiff", save=lambda pixels, path: Image.fromarray(pixels).save(path)
):
    for part, images in {"train": TRAIN, "test": TEST}.items():
        for index, image in enumerate(images):
            path = Path("set", part, "ab"[2 * index // len(images)], f"{index:02}.{suffix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            save(convert(image), path)
    return open_images(Path("set"), ColumnChoices())[0].load(None)


def from_arrays(train, test):
    np.savez("set.npz", x_train=train, y_train=np.arange(20) // 10, x_test=test, y_test=[0, 1])
    return open_images(Path("set.npz"), ColumnChoices())[0].load(None)


def grey(images):
    return np.concatenate([images.train, images.test])[..., 0]


@pytest.mark.parametrize(
    ("dtype", "low", "high", "suffix"),
    [
        ("f4", 0, 1, "tiff"),
        ("f4", -3, 3, "tiff"),
        ("f4", 0, 1e-3, "tiff"),
        ("f4", 0, 1e4, "tiff"),
        ("u2", 0, 1023, "png"),
        ("u2", 0, 255, "png"),
        ("u2", 32_000, 33_000, "png"),
        (">u2", 0, 4095, "tiff"),
        ("i4", -1000, 3000, "tiff"),
        ("i4", 0, 10**6, "tiff"),
    ],
)
def test_files_are_put_on_one_scale(dtype, low, high, suffix):
    images = from_files(lambda x: (low + x * (high - low)).astype(dtype), suffix)
    np.testing.assert_allclose(grey(images), BOTH * 255, atol=1.01)
    assert ("stretched" in images.notes[-1]) == (high != 1)


@pytest.mark.parametrize(("dtype", "high", "step"), [("u2", 30_000, 256), ("f4", 200, 1)])
def test_files_that_fill_their_usual_scale_keep_it(dtype, high, step):
    images = from_files(lambda x: (x * high).astype(dtype))
    np.testing.assert_array_equal(grey(images), (BOTH * high).astype(dtype) // step)
    assert len(images.notes) == 1


@pytest.mark.parametrize("high", [1e-3, 1.02, 2, 5])
def test_arrays_are_put_on_one_scale(high):
    images = from_arrays(TRAIN * high, TEST * high)
    np.testing.assert_allclose(grey(images), BOTH * 255, atol=0.51)
    assert "stretched" in images.notes[-1]


@pytest.mark.parametrize(("train", "test"), [(1, 1), (255, 255), (255, 1)])
def test_arrays_that_fill_their_usual_scale_keep_it(train, test):
    images = from_arrays(TRAIN * train, TEST * test)
    np.testing.assert_array_equal(grey(images), np.rint(BOTH * 255))
    assert images.notes == ()


def test_pictures_lost_beside_extreme_values_are_counted():
    def with_hot_pixel(image):
        pixels = (image * 1023).astype("u2")
        pixels[0, 0] = 65_535
        return pixels

    assert "22 images are nearly blank" in from_files(with_hot_pixel).notes[-1]
    mixed = np.concatenate([TRAIN[:5], TRAIN[5:] * 255])
    assert "5 images are nearly blank" in from_arrays(mixed, TEST * 255).notes[-1]


def test_missing_values_are_refused():
    with pytest.raises(InputError, match=r"00\.tiff.*not finite"):
        from_files(lambda x: np.where(x == 0, np.nan, x).astype("f4"))


def test_black_ink_on_a_transparent_ground_shows():
    images = from_files(lambda x: np.dstack([0 * x, 255 * x]).astype("u1"), "png")
    np.testing.assert_allclose(grey(images), 255 - BOTH * 255, atol=1)


def save_16_bit_colour(image, path):
    rows = b"".join(b"\0" + row.repeat(3).astype(">u2").tobytes() for row in image)
    header = b"IHDR" + struct.pack(">2I5B", 32, 32, 16, 2, 0, 0, 0)
    chunks = [
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, b"IDAT" + zlib.compress(rows), b"IEND")
    ]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def test_16_bit_colour_is_refused_where_its_upper_bits_are_blank():
    images = from_files(lambda x: x * 65_535, "png", save_16_bit_colour)
    np.testing.assert_allclose(grey(images), BOTH * 255, atol=1)
    for high in (255, 1023):
        with pytest.raises(InputError, match="upper 8 bits"):
            from_files(lambda x, high=high: x * high, "png", save_16_bit_colour)
