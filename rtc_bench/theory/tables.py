"""theory_heatmap.parquet and theory_curves.parquet. Each holds an exact and a smoothed variant."""

import json
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from rtc_bench.errors import InputError
from rtc_bench.experiment.provenance import provenance
from rtc_bench.experiment.store import FORMAT_VERSION, check_format
from rtc_bench.files import atomic_write

HEATMAP, CURVES = "theory_heatmap.parquet", "theory_curves.parquet"
_METADATA_KEY = b"rtc_bench"


@dataclass(frozen=True)
class Variant:
    rows: pd.DataFrame
    about: dict[str, Any]  # preset and provenance


def variant_name(smoothing: bool) -> str:
    return "smoothed" if smoothing else "exact"


def read_variants(path: Path) -> dict[str, Variant]:
    """By name; empty if there is no such file."""
    if not path.exists():
        return {}
    try:
        table = pq.read_table(path, page_checksum_verification=True)
        stored = json.loads(table.schema.metadata[_METADATA_KEY])
        check_format(stored["format_version"], path)
        return {
            variant_name(smoothing): Variant(rows, stored["variants"][variant_name(smoothing)])
            for smoothing, rows in table.to_pandas().groupby("smoothing")
        }
    except (InputError, PermissionError):
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged or not from rtc-bench. "
            "Delete it, and `rtc-bench theory` will make it again."
        ) from error


def write_variant(path: Path, rows: pd.DataFrame, preset: str) -> None:
    """Replace the variant that `rows` are of, and keep the other."""
    (smoothing,) = rows["smoothing"].unique()
    made_by = provenance("cpu")
    made_by = made_by | {"libraries": made_by["libraries"] | {"scipy": metadata.version("scipy")}}
    new = Variant(rows, {"preset": preset, "provenance": made_by})
    path.parent.mkdir(parents=True, exist_ok=True)
    # An exact and a smoothed run may finish at the same time.
    with FileLock(path.parent / ".tables.lock"):
        variants = dict(sorted((read_variants(path) | {variant_name(smoothing): new}).items()))
        about = {name: variant.about for name, variant in variants.items()}
        table = pa.Table.from_pandas(
            pd.concat([variant.rows for variant in variants.values()]), preserve_index=False
        ).replace_schema_metadata(
            {_METADATA_KEY: json.dumps({"format_version": FORMAT_VERSION, "variants": about})}
        )
        with atomic_write(path) as file:
            pq.write_table(table, file, compression="zstd", write_page_checksum=True)
