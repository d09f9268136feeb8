import gzip
import hashlib
from pathlib import Path

import pytest

from rtc_bench.data import downloading
from rtc_bench.data.fetching import FetchError, ServerError

BODY = bytes(range(250))
PATH = Path("file")


def get(server, *replies, name="/f", body=BODY, say=print):
    server.replies[name] = list(replies)
    downloading.download(server.base + name, PATH, f"md5:{hashlib.md5(body).hexdigest()}", say)
    return PATH.read_bytes()


@pytest.mark.parametrize("first", [(200, BODY[:50], 250), (200, BODY[:50]), (503, b"")])
def test_a_broken_try_is_repeated_and_leaves_only_the_file(server, limits, capfd, first):
    limits(n_tries=2)
    Path("file.fetching").mkdir()
    Path("file.fetching/tmp-of-a-killed-command").touch()
    assert get(server, first, (200, BODY)) == BODY
    assert (len(server.requests), list(Path().iterdir())) == (2, [PATH])
    assert capfd.readouterr() == ("", "")
    Path("plain").touch()
    assert PATH.stat().st_mode == Path("plain").stat().st_mode


@pytest.mark.parametrize("name", ["/f", "/f.gz"])
def test_only_the_transfers_compression_is_undone(server, name):
    packed = gzip.compress(BODY)
    body = packed if name == "/f.gz" else BODY

    def reply(handler):
        handler.answer(200, packed, Content_Encoding="gzip")

    assert get(server, reply, name=name, body=body) == body


def test_silence_and_a_trickle_are_given_up(server, limits, monkeypatch):
    limits(stall_seconds=0.2)
    monkeypatch.setattr(downloading, "CHUNK_BYTES", 20)
    with pytest.raises(ServerError, match="timed out"):
        get(server, server.never_answer)
    with pytest.raises(ServerError, match=r"under 20 bytes|timed out"):
        get(server, server.trickle)


def test_a_long_download_says_how_far_it_is(server, monkeypatch):
    monkeypatch.setattr(downloading, "PROGRESS_SECONDS", -1)
    said, body = [], BODY * 1000
    get(server, (200, body), body=body, say=said.append)
    assert "  0.1 MB so far" in said


@pytest.mark.parametrize(
    ("status", "kind"),
    [(403, FetchError), (404, FetchError), (429, ServerError), (500, ServerError)],
)
def test_only_passing_failures_count_against_the_server(server, status, kind):
    with pytest.raises(FetchError, match=f"answered {status}") as raised:
        get(server, (status, b"a page"))
    assert (raised.type, list(Path().iterdir())) == (kind, [])
