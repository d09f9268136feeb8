"""A user's own spectrum, from a file."""

from pathlib import Path

import numpy as np

from rtc_bench.errors import InputError
from rtc_bench.theory.problem import Spectrum


def read_spectrum(path: Path) -> Spectrum:
    """A .npy vector, or text with numbers between commas or white space."""
    if not path.is_file():
        raise InputError(f"There is no file {path} to read eigenvalues from.")
    try:
        if path.suffix == ".npy":
            return Spectrum.from_eigenvalues(np.load(path))
        lines = [line.replace(",", " ").split() for line in path.read_text("utf-8-sig").split("\n")]
        lines = [line for line in lines if line]
        # A matrix read as a list, such as a covariance or a column with its index, would mislead.
        if len(lines) > 1 and any(len(line) > 1 for line in lines):
            raise InputError("Eigenvalues must be in one column or one row.")
        return Spectrum.from_eigenvalues([number for line in lines for number in line])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is neither text nor a .npy file of numbers.") from error
