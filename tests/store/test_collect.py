import json

import numpy as np
import pytest
from sweeps import RESULTS, TREES, run_files, tables

from rtc_bench.calibration.criteria import CRITERIA

pytestmark = pytest.mark.usefixtures("no_verdict")


def test_experiments_share_runs_and_keep_their_own_rows(cli):
    cli(*TREES, "--experiment", "one")
    assert "Nothing to train" in cli(*TREES, "--experiment", "other", "--splits", 1).stderr
    assert tables()[0].groupby("experiment")["split"].nunique().to_dict() == {"one": 2, "other": 1}
    assert "2 of its runs leave the tables" in cli(*TREES, "--experiment=one", "--steps=2").stderr


def test_each_criterion_tunes_among_the_random_configurations_alone(cli):
    cli(*TREES, "--splits", 1, "--configs", 5)
    tuned = tables()[0].query("setting == 'tuned' and calibration == 'ts'").set_index("criterion")
    assert set(CRITERIA) - set(tuned.index) == {
        "ts-refinement-cv5",
        "isotonic-refinement",
        "auto-refinement",
    }
    (manifest,) = RESULTS.glob("experiments/*.json")
    files = {path.stem: path for path in run_files()}
    records = [
        json.loads(files[key].read_text().splitlines()[1])
        for key, *_, config in json.loads(manifest.read_text())["runs"]
        if config
    ]
    assert len({json.dumps(record["identity"]) for record in records}) == 5
    for criterion, row in tuned.iterrows():
        choices = [record["choices"][criterion] for record in records]
        best = int(np.argmin([choice["val"] for choice in choices]))
        assert (row["config"], row["step"]) == (best + 1, choices[best]["step"])
        assert row["logloss"] == choices[best]["test"]["ts"]["logloss"]
    assert tuned["config"].nunique() > 1
