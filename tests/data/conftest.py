"""A server on loopback that hands out files and speaks OpenML's API."""

import hashlib
import io
import json
import threading
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.command == "GET":
            self.server.requests.append(self.path)
        # A path's replies are used in turn, and its last one for ever.
        replies = self.server.replies[self.path] or [(404, b"")]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(ConnectionError):
            reply(self) if callable(reply) else self.answer(*reply)

    do_HEAD = do_GET

    def answer(self, status, body, length=None, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": length or len(body), "ETag": 1, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.base = f"http://127.0.0.1:{self.server_port}"
        self.replies = defaultdict(list)
        self.requests = []
        self.closing = threading.Event()

    @staticmethod
    def arff(n_rows=60, n_classes=2):
        header = "@relation t\n@attribute x numeric\n@attribute c {b,a}\n@attribute y numeric\n"
        rows = (f"{i / 4},{'aab'[i % 3]},{i % n_classes}\n" for i in range(n_rows))
        return f"{header}@data\n{''.join(rows)}"

    def add(self, number, arff=None, parquet=None, target="y", **more):
        """Serve a dataset. Further keywords are elements of its description."""
        body = (arff or self.arff()).replace("|", "\n").encode()
        self.replies[f"/f/{number}.arff"] = [(200, body)]
        elements = {
            "id": number,
            "name": "served",
            "version": 1,
            "format": "ARFF",
            "url": f"{self.base}/f/{number}.arff",
            "md5_checksum": hashlib.md5(body).hexdigest(),
            "default_target_attribute": target,
            **more,
        }
        if parquet is not None:
            file = io.BytesIO()
            parquet.to_parquet(file)
            self.replies[f"/store/{number}.pq"] = [(200, file.getvalue())]
            elements["parquet_url"] = f"{self.base}/store/{number}.pq"
        xml = "".join(
            f"<oml:{key}>{value}</oml:{key}>"
            for key, values in elements.items()
            for value in (values if isinstance(values, list) else [values])
            if value is not None
        )
        xml = f"<oml:data_set_description>{xml}</oml:data_set_description>"
        self.description(number)[:] = [(200, xml.encode())]

    def description(self, number):
        return self.replies[f"/api/v1/xml/data/{number}"]

    @staticmethod
    def error(code):
        inside = f"<oml:code>{code}</oml:code><oml:message>Some words</oml:message>"
        return 412, f"<oml:error>{inside}</oml:error>".encode()

    def never_answer(self, handler):
        self.closing.wait()

    def trickle(self, handler):
        handler.answer(200, b"", length=10**9)
        while not self.closing.wait(0.02):
            handler.wfile.write(b"%")


@pytest.fixture
def limits(monkeypatch, download_patience):
    """One try, as the clients pause for seconds between two; `limits(n_tries=2)` changes that."""
    download_patience(n_tries=1)
    monkeypatch.setenv("no_proxy", "*")  # Nothing may leave this machine.
    return download_patience


@pytest.fixture
def server(monkeypatch, limits):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("RTC_BENCH_OPENML_SERVER", f"{server.base}/api/v1/xml")
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def fetch(cli):
    """`fetch(1, 2, target="y")` fetches those OpenML ids through the command line."""

    def invoke(*numbers, target=None):
        options = [f"--dataset=openml:{number}" for number in numbers]
        return cli("fetch", *options, *([f"--target={target}"] if target else []))

    return invoke


@pytest.fixture
def listing(cli):
    """What `datasets --json` prints, by name."""

    def invoke(*options):
        result = cli("datasets", "--json", *options)
        assert result.exit_code == 0, result.stderr
        return {one["name"]: one for one in json.loads(result.stdout)}

    return invoke
