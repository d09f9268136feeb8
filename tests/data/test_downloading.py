import gzip
import hashlib
import re
from pathlib import Path

import pytest
import yaml

from rtc_bench.data.catalog import read_catalog
from rtc_bench.data.fetching import fetch_all

BODY = bytes(range(250))


def sources(server, name="/f", body=BODY, count=1):
    entry = {"url": server.base + name, "sha256": hashlib.sha256(body).hexdigest(), "target": "y"}
    Path("c.yaml").write_text(yaml.dump([{"name": f"t{i}", **entry} for i in range(count)]))
    return read_catalog(Path("c.yaml"))


def said_by_fetching(server, *replies, name="/f", **listed):
    server.replies[name], said = list(replies), []
    fetch_all(sources(server, name, **listed), said.append)
    return "\n".join(said)


def cached():
    return [path for path in Path("cache/urls").iterdir() if path.suffix != ".lock"]


@pytest.mark.parametrize("first", [(200, BODY[:50], 250), (200, BODY[:50]), (503, b"")])
def test_a_broken_try_is_repeated_and_leaves_only_the_file(server, limits, capfd, first):
    limits(n_tries=2)
    scratch = sources(server)[0].files()[0].with_suffix(".fetching")
    scratch.mkdir(parents=True)
    (scratch / "tmp-of-a-killed-command").touch()
    said_by_fetching(server, first, (200, BODY))
    (path,) = cached()
    assert (len(server.requests), path.read_bytes()) == (2, BODY)
    assert capfd.readouterr() == ("", "")
    Path("plain").touch()
    assert path.stat().st_mode == Path("plain").stat().st_mode


@pytest.mark.parametrize("name", ["/f", "/f.gz"])
def test_only_the_transfers_compression_is_undone(server, name):
    packed = gzip.compress(BODY)
    body = packed if name == "/f.gz" else BODY

    def reply(handler):
        handler.answer(200, packed, Content_Encoding="gzip")

    said_by_fetching(server, reply, name=name, body=body)
    assert [path.read_bytes() for path in cached()] == [body]


def test_silence_and_a_trickle_are_given_up_and_count_against_the_server(server, limits, set_limit):
    limits(stall_seconds=0.2)
    set_limit("bytes in a download's chunk", 20)
    said = said_by_fetching(server, *[server.never_answer] * 2, server.trickle, count=3)
    assert len(re.findall("under 20 bytes|timed out", said)) == 3
    assert "seems to be down" in said


def test_a_long_download_says_how_far_it_is(server, set_limit):
    set_limit("seconds between download reports", -1)
    body = BODY * 1000
    assert "  0.1 MB so far" in said_by_fetching(server, (200, body), body=body)


@pytest.mark.parametrize(("status", "n_tried"), [(403, 4), (404, 4), (429, 3), (500, 3)])
def test_only_passing_failures_count_against_the_server(server, status, n_tried):
    said = said_by_fetching(server, (status, b"a page"), count=4)
    assert (said.count(f"answered {status}"), cached()) == (n_tried, [])
