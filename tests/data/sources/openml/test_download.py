"""Servers, networks and caches that misbehave."""

import json
import os
import socket
import subprocess
import sys
import threading

import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest
from sweeps import is_gone, wait_for, workers_of

from rtc_bench.data import catalog

FETCH_7 = [sys.executable, "-m", "rtc_bench", "fetch", "--dataset", "openml:7"]
# Only a test that fails ever waits this long.
PATIENCE = 120


def errors(result):
    return [line for line in result.stderr.splitlines() if line.startswith("Error")]


def n_rows(number):
    return catalog.find(f"openml:{number}").load(None).shape.n_rows


def hang_up(handler):
    pass


def test_a_busy_database_is_asked_again(server, fetch, limits):
    limits(n_tries=3)
    server.add(7)
    server.description(7)[:0] = [server.error(107)] * 2
    assert fetch(7).exit_code == 0
    assert server.requests.count("/api/v1/xml/data/7") == 3
    assert n_rows(7) == 60


@pytest.mark.parametrize(
    ("reply", "n_tries", "cause"),
    [
        (111, 1, "no dataset with the id 7"),
        (112, 1, "private"),
        (107, 2, "error 107 (Some words)"),
        ((503, b"Service unavailable"), 2, "503"),
        ((502, b"<html><body>Bad gateway</body></html>"), 1, "not OpenML's"),
        ((200, b"Welcome to the hotel's network"), 1, "not OpenML's"),
        ((200, b"<html>Welcome</html>"), 1, "not OpenML's"),
        (hang_up, 2, "closed connection without response"),
    ],
)
def test_one_failure_is_one_line_and_stops_no_other(server, fetch, limits, reply, n_tries, cause):
    limits(n_tries=2)
    server.description(7).append(server.error(reply) if isinstance(reply, int) else reply)
    server.add(8)
    result = fetch(7, 8)
    assert result.exit_code == 1
    (error,) = errors(result)
    assert error.startswith("Error: openml:7: ")
    assert cause in error
    assert server.requests.count("/api/v1/xml/data/7") == n_tries
    assert n_rows(8) == 60


@pytest.mark.parametrize("says_full_length", [False, True])
def test_a_file_cut_at_a_line_end_is_never_kept(server, fetch, says_full_length):
    server.add(7)
    length = len(server.arff()) if says_full_length else None
    whole = server.replies["/f/7.arff"]
    server.replies["/f/7.arff"] = [(200, server.arff(n_rows=30).encode(), length)]
    assert fetch(7).exit_code == 1
    assert not catalog.find("openml:7").is_local()

    server.replies["/f/7.arff"] = whole
    assert fetch(7).exit_code == 0
    assert n_rows(7) == 60


def test_parquet_is_still_used_after_a_failed_try(server, fetch, limits):
    limits(n_tries=2)
    server.add(7, parquet=pd.DataFrame({"x": range(20), "y": [0, 1] * 10}))
    for replies in (server.description(7), server.replies["/store/7.pq"]):
        replies.insert(0, (503, b""))
    assert fetch(7).exit_code == 0
    assert n_rows(7) == 20


@pytest.mark.parametrize("reply", [(504, b"Gateway timeout"), 107])
def test_an_outage_ends_the_fetching_after_three_datasets(server, fetch, reply):
    for number in range(100, 110):
        server.description(number).append(server.error(reply) if reply == 107 else reply)
    server.add(102)
    result = fetch(*range(100, 110))
    assert result.exit_code == 1
    assert errors(result)[-1].endswith("/api/v1/xml seems to be down; try later. Not tried: 4.")
    assert len(server.requests) == 5 + 2
    assert "1 of 10." in result.stderr


def test_unknown_ids_are_no_outage(server, fetch):
    for number in range(100, 104):
        server.description(number).append(server.error(111))
    server.add(104)
    assert len(errors(fetch(*range(100, 105)))) == 4
    assert n_rows(104) == 60


def test_a_malformed_file_is_not_downloaded_again(server, fetch):
    server.add(7, server.arff() + "1,no-such-category%,0")
    (error,) = errors(fetch(7))
    assert "cannot be converted" in error
    assert "no-such-category" in error
    assert server.requests.count("/f/7.arff") == 1


@pytest.mark.parametrize(
    "replies",
    [[(404, b"")], [(403, b"")], [(200, b"not Parquet")], [(200, b"PAR1", 100)]],
    ids=["absent", "forbidden", "corrupt", "cut short"],
)
def test_arff_stands_in_for_a_broken_parquet_store(server, fetch, replies):
    server.add(7, parquet=pd.DataFrame({"y": [0]}))
    server.replies["/store/7.pq"] = replies
    assert fetch(7).exit_code == 0
    assert n_rows(7) == 60


def test_silence_is_given_up_and_the_next_dataset_fetched(server, fetch, limits):
    limits(stall_seconds=1)
    server.add(7)
    server.add(8)
    server.replies["/f/7.arff"] = [server.never_answer]
    assert errors(fetch(7, 8)) == ["Error: openml:7: the connection failed (timed out)."]
    assert n_rows(8) == 60


def test_a_download_that_keeps_moving_is_ended_at_the_deadline(server, fetch, set_limit):
    server.add(6)
    fetch(6)  # So that the client is running.
    server.add(7)
    hung_up = threading.Event()

    def trickle(handler):
        try:
            server.trickle(handler)
        finally:
            hung_up.set()

    server.replies["/f/7.arff"] = [trickle]
    set_limit("seconds for an OpenML dataset", 2)
    assert errors(fetch(7)) == ["Error: openml:7: not done by the deadline of 2 s."]
    assert hung_up.wait(PATIENCE)


def test_a_client_that_is_killed_fails_one_dataset(server, fetch):
    def kill_the_client(handler):
        for child in workers_of(psutil.Process()):
            if any(one.laddr == handler.client_address for one in child.net_connections()):
                child.kill()

    server.description(7).append(kill_the_client)
    server.add(8)
    (error,) = errors(fetch(7, 8))
    assert error == "Error: openml:7: the process that fetched it died; is memory short?"
    assert n_rows(8) == 60


def test_no_network_is_said_once(cli, monkeypatch, limits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/api/v1/xml"
        monkeypatch.setenv("RTC_BENCH_OPENML_SERVER", address)
        result = cli("fetch", "--preset", "paper")
    assert result.exit_code == 1
    (error,) = errors(result)
    assert f"cannot be reached at {address}" in error
    assert "refused" in error
    assert "Datasets not fetched: 169" in error
    assert result.stderr.count("Fetching") == 1


def test_the_openml_package_asks_and_the_users_own_settings_stay_out(server, tmp_path):
    server.add(7)
    agents, (reply,) = [], server.description(7)

    def note_the_agent(handler):
        agents.append(handler.headers["User-Agent"])
        handler.answer(*reply)

    server.description(7)[:] = [note_the_agent]
    settings = tmp_path / "home/.config/openml/config"
    settings.parent.mkdir(parents=True)
    settings.write_text(f"apikey = abc\nserver = {server.base}/elsewhere\n")
    env = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
    subprocess.run(FETCH_7, env=env | {"HOME": str(tmp_path / "home")}, check=True)
    assert server.requests == ["/api/v1/xml/data/7", "/f/7.arff"]
    assert agents[0].startswith("openml-python/")
    assert list(tmp_path.glob("home/**/openml")) == [settings.parent]


def test_a_server_setting_that_is_no_address_is_bad_input(fetch, monkeypatch):
    monkeypatch.setenv("RTC_BENCH_OPENML_SERVER", "127.0.0.1/api/v1/xml")
    result = fetch(7)
    assert result.exit_code == 2
    assert "RTC_BENCH_OPENML_SERVER" in result.stderr


def test_each_server_has_its_own_copy(server, fetch, monkeypatch):
    server.add(7)
    assert fetch(7).exit_code == 0
    first = catalog.find("openml:7")
    server.add(7, server.arff(n_rows=40))
    server.replies["/other/data/7"] = server.description(7)
    monkeypatch.setenv("RTC_BENCH_OPENML_SERVER", f"{server.base}/other/")
    assert not catalog.find("openml:7").is_local()
    assert fetch(7).exit_code == 0
    assert (first.load(None).shape.n_rows, n_rows(7)) == (60, 40)


def test_a_copy_that_names_no_server_is_used(server, fetch, tmp_path):
    server.add(7)
    fetch(7)
    copy = tmp_path / "cache/openml/7.parquet"
    old = {"name": "served", "columns": ["x", "c", "y"], "default_targets": ["y"], "ignored": []}
    pq.write_table(
        pq.read_table(copy).replace_schema_metadata({"rtc-bench": json.dumps(old)}), copy
    )
    server.requests.clear()
    assert (fetch(7).exit_code, server.requests) == (0, [])
    # The fingerprint is in the keys of stored runs, so it must never change.
    assert catalog.find("openml:7").load(None).fingerprint() == "add1663ca7996e06b0de2b4e6776259e"


def test_a_copy_cut_short_is_fetched_again(server, fetch, tmp_path):
    server.add(7)
    fetch(7)
    copy = tmp_path / "cache/openml/7.parquet"
    whole = copy.read_bytes()
    copy.write_bytes(whole[: len(whole) // 2])
    assert fetch(7).exit_code == 0
    assert copy.read_bytes() == whole


def test_a_copy_with_a_changed_byte_is_named(cli, server, fetch, tmp_path):
    server.add(7)
    fetch(7)
    copy = tmp_path / "cache/openml/7.parquet"
    content = bytearray(copy.read_bytes())
    content[100] ^= 1
    copy.write_bytes(content)
    result = cli("datasets", "--dataset", "openml:7")
    assert result.exit_code == 2
    assert f"{copy} is damaged" in result.stderr


def test_two_commands_at_once_download_once(server, fetch):
    server.add(7)
    (whole,) = server.replies["/f/7.arff"]
    second = {}

    def answer_once_another_waits(handler):
        second["process"] = subprocess.Popen(FETCH_7, stderr=subprocess.PIPE, text=True)
        second["waited"] = any("Waiting" in line for line in second["process"].stderr)
        handler.answer(*whole)

    server.replies["/f/7.arff"] = [answer_once_another_waits, whole]
    assert fetch(7).exit_code == 0
    with second["process"] as process:
        assert process.wait(PATIENCE) == 0
    assert second["waited"]
    assert server.requests.count("/f/7.arff") == 1
    assert n_rows(7) == 60


def test_a_killed_fetch_leaves_nothing_that_the_next_one_trusts(server, fetch, tmp_path):
    server.add(7)
    asked = threading.Event()

    def send_half(handler):
        handler.answer(200, server.arff(n_rows=30).encode(), len(server.arff()))
        asked.set()
        server.never_answer(handler)

    server.replies["/f/7.arff"].insert(0, send_half)
    with subprocess.Popen(FETCH_7, stderr=subprocess.DEVNULL) as process:
        was_asked = asked.wait(PATIENCE)
        (client,) = workers_of(process)
        process.kill()
    assert was_asked
    wait_for(lambda: is_gone(client))
    assert not catalog.find("openml:7").is_local()
    assert fetch(7).exit_code == 0
    assert n_rows(7) == 60
    left = {path.name for path in (tmp_path / "cache/openml").iterdir()}
    assert left - {"7.lock"} == {"7.parquet"}
