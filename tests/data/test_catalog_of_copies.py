"""The catalog of the published study, held to the tables that it lists."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from sweeps import dry_sweep

from rtc_bench.data.catalog import read_catalog

ROOT = Path(__file__).parents[2]
CATALOG = ROOT / "experiments/talent-copies/catalog.yaml"
DATA = ROOT.parent / "shared/data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the copies of the paper's tables")


@pytest.fixture
def sources():
    """The catalog, with its files looked for in the shared folder."""
    entries = yaml.safe_load(CATALOG.read_bytes())
    moved = [one | {"file": str(DATA / one["file"].removeprefix("../../data/"))} for one in entries]
    Path("catalog.yaml").write_text(yaml.dump(moved))
    return read_catalog(Path("catalog.yaml"))


def test_the_package_knows_the_same_families_by_talents_names():
    index = pd.read_csv(DATA / "talent-copies/index.csv")
    for name in index["talent_name"]:
        Path(name).mkdir()
        Path(name, "info.json").touch()
    families = {one.name: one.family for one in dry_sweep(data=".").experiments[0].sources}
    ours = index["talent_name"].map(families)
    pairs = set(zip(index["family"], ours, strict=True))
    assert len(pairs) == len(set(ours)) == 136


def test_every_table_is_listed_with_its_family(sources):
    index = pd.read_csv(DATA / "talent-copies/index.csv", index_col="name")
    assert {one.name: one.entry.family for one in sources} == index["family"].to_dict()


def test_shapes_are_true_and_the_tables_that_the_paper_would_drop_are_marked(sources):
    dropped = set()
    for source in sources:
        notes = " ".join(source.load(2000).notes)
        assert "differs from the catalog" not in notes, source.name
        assert source.expected_shape(), source.name
        if "the paper takes no" in notes:
            dropped.add(source.name)
    marked = {one.name for one in sources if "below-paper-filter" in one.collections}
    assert marked == dropped == {"MIC", "MiceProtein"}
