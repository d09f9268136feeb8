"""Damage, and tables too large for one row group."""

import json
import os
import random
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
from sweeps import RESULTS, TREES, assert_same_tables, contents, tables

import rtc_bench
from rtc_bench.store.folder import Store

pytestmark = pytest.mark.usefixtures("no_verdict")

SEARCH = [*TREES, "--configs", 1]


@pytest.fixture
def whole(cli, tmp_path_factory):
    """A finished folder, and a copy of it as the results folder."""
    folder = tmp_path_factory.getbasetemp() / "whole"
    if not folder.exists():
        cli(*SEARCH, "--results", folder)
    shutil.copytree(folder, RESULTS)
    return folder


def test_any_flipped_bit_of_a_table_is_found(whole):
    path, rng = RESULTS / "scores.parquet", random.Random(0)
    content = path.read_bytes()
    names, notes = content.rindex(b"beta_at_bound"), content.rindex(b'"format_version": 3')
    anywhere = rng.sample(range(len(content)), 200)
    for position in [names, *range(notes, notes + 20), *range(-150, 0), *anywhere]:
        damaged = bytearray(content)
        damaged[position] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"scores\.parquet is damaged"):
            rtc_bench.load()


def test_pages_carry_checksums_that_any_reader_can_verify(whole):
    path = RESULTS / "curves.parquet"
    column = pq.read_metadata(path).row_group(0).column(10)
    content = bytearray(path.read_bytes())
    content[column.data_page_offset + column.total_compressed_size - 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(path, page_checksum_verification=True)


@pytest.mark.parametrize("state", ["damaged", "missing"])
@pytest.mark.parametrize("name", ["scores", "candidates", "curves", "plans", "runs"])
def test_a_lost_table_is_named_and_nothing_is_changed(cli, whole, name, state):
    path = RESULTS / f"{name}.parquet"
    path.write_bytes(path.read_bytes()[:-99]) if state == "damaged" else path.unlink()
    before = contents(RESULTS)
    for command in (SEARCH, ["export", "copy"], ["merge", whole], ["status"]):
        result = cli(*command)
        assert (result.exit_code, f"{path} is {state}" in result.stderr) == (2, True)
    assert (contents(RESULTS), contents("copy")) == (before, {})


def test_an_earlier_state_of_one_table_does_not_pass_for_the_whole(cli, whole):
    cli(*SEARCH, "--splits", 3)
    shutil.copy(whole / "scores.parquet", RESULTS)
    assert "scores.parquet is incomplete" in cli("summary").stderr


@pytest.mark.parametrize("name", ["scores", "candidates", "plans", "runs"])
def test_the_remedy_for_a_lost_table_gives_it_back(cli, whole, name):
    (RESULTS / f"{name}.parquet").unlink()
    (RESULTS / "store.json").unlink()
    assert cli(*SEARCH).exit_code == 0
    assert_same_tables(RESULTS, whole)
    assert repr(rtc_bench.load()) == repr(rtc_bench.load(whole))


@pytest.mark.parametrize("text", ["", '{"format_version": 2}'])
def test_a_damaged_index_loses_nothing_and_is_made_again(cli, whole, text):
    (RESULTS / "store.json").write_text(text)
    assert "Nothing to train" in cli(*SEARCH).stderr
    assert contents(RESULTS) == contents(whole)


def test_pending_runs_are_read_and_a_damaged_one_is_trained_again(cli, whole, monkeypatch):
    with monkeypatch.context() as unfolded:
        add = Store.add
        unfolded.setattr(Store, "add", lambda store, new=(): add(store, new) if new else None)
        cli(*SEARCH, "--results", "live")
    assert tables("live")[0].empty
    pd.testing.assert_frame_equal(rtc_bench.load("live").scores, rtc_bench.load(whole).scores)
    path = sorted(RESULTS.parents[1].glob("live/pending/*"))[0]
    path.write_text(path.read_text().replace('"n_val": 48', '"n_val": 49'))
    assert json.loads(cli("status", "--json", "--results", "live").stdout)["pending"] == 1
    said = cli(*SEARCH, "--results", "live").stderr
    assert (f"{path} is damaged" in said, "Training 1 run " in said) == (True, True)
    assert_same_tables("live", whole)


def test_tables_of_many_row_groups_equal_those_of_one(cli, set_limit):
    command = [*SEARCH, "--study", "none", "--splits", 1, "--steps", 2]
    parts = [["--experiment=b", "--dataset=cmc"], ["--experiment=a"], ["--experiment=c"]]
    parts += [["--experiment=b", "--dataset=car", "--dataset=yeast", "--configs=2"]]
    for part in parts:
        cli(*command, *part, "--results", "one")
    set_limit("rows in a row group", 3)
    for part in parts:
        cli(*command, *part)
    assert pq.read_metadata(RESULTS / "candidates.parquet").num_row_groups >= 5
    assert_same_tables(RESULTS, "one", ["scores", "candidates", "curves", "plans"])


@pytest.mark.parametrize("command", [TREES, ["status"], ["plot"], ["merge", "elsewhere"]])
@pytest.mark.parametrize("has_index", [True, False])
def test_a_newer_format_is_refused_and_left_alone(cli, whole, monkeypatch, command, has_index):
    with monkeypatch.context() as older:
        older.setattr("rtc_bench.store.parquet.FORMAT_VERSION", 2)
        if not has_index:
            (RESULTS / "store.json").unlink()
        before, result = contents(RESULTS), cli(*command)
    assert (result.exit_code, "has results format 3" in result.stderr) == (2, True)
    assert contents(RESULTS) == before


def test_old_temporary_files_go_and_recent_ones_stay(cli, whole):
    old, recent = RESULTS / ".rtc-old.tmp", RESULTS / ".rtc-recent.tmp"
    old.touch(), recent.touch()
    os.utime(old, (0, 0))
    cli(*SEARCH)
    assert (old.exists(), recent.exists()) == (False, True)
