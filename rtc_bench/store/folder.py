"""A results folder: one file for each finished run, and a manifest for each experiment."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from rtc_bench.errors import InputError
from rtc_bench.files import TEMPORARY_FILES, atomic_write
from rtc_bench.store import version
from rtc_bench.store.keys import LOGITS, content_key, run_key
from rtc_bench.store.manifest import Manifest
from rtc_bench.store.records import RunRecord

_LEFTOVER_SECONDS = 3600


def lock(folder: Path) -> FileLock:
    """Held around every read-change-write in the folder. A holder may take it again."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.resolve() / ".tables.lock", is_singleton=True)


class Store:
    """A folder's runs and plans. A damaged file reads as missing, and is listed in `damaged`."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. --results needs a folder.")
        self.folder = folder
        self.damaged: set[Path] = set()
        # What only the folder's tables hold, once `restore.read_exported` has rebuilt it.
        self.exported_plans: dict[str, Manifest] = {}
        self.exported_runs: dict[str, RunRecord] = {}
        self._version_file, self._version = folder / "store.json", 0
        try:
            self._version = int(json.loads(self._version_file.read_bytes())["format_version"])
        except FileNotFoundError:
            pass
        except (ValueError, KeyError, TypeError):
            self.damaged.add(self._version_file)
        version.check_format(self._version, folder)

    def save_manifest(self, manifest: Manifest) -> None:
        self._write(self._manifest_path(manifest.name), manifest.to_json())

    def manifest(self, name: str) -> Manifest | None:
        path = self._manifest_path(name)
        try:
            return Manifest.from_json(path.read_text("utf-8"))
        except FileNotFoundError:
            return self.exported_plans.get(name)
        except (ValueError, KeyError, TypeError):
            self.damaged.add(path)
            return None

    def experiment_names(self) -> list[str]:
        stored = (path.stem for path in self.folder.glob("experiments/[!.]*.json"))
        return sorted({*stored, *self.exported_plans})

    def manifests(self) -> list[Manifest]:
        return [manifest for name in self.experiment_names() if (manifest := self.manifest(name))]

    def add_run(self, key: str, record: RunRecord) -> None:
        """Add to what is stored of the same training, or else take the other training's place."""
        with lock(self.folder):
            stored = self.run(key)
            if stored and stored.same_training(record):
                record = stored.combined(record)
            elif stored:
                self.predictions_path(key).unlink(missing_ok=True)
                if not record.has_logits:
                    shutil.rmtree(self.logits_folder(key), ignore_errors=True)
            if record != stored or key in self.exported_runs:
                self._write_run(key, record)
        self.failure_path(key).unlink(missing_ok=True)

    def key_for(self, key: str, record: RunRecord) -> str:
        """Where a record from elsewhere belongs: beside another training, never in its place."""
        stored = self.run(key := run_key(key))
        if stored is None or stored.same_training(record):
            return key
        return f"{key}-{content_key(record.training())[:8]}"

    def run_keys(self) -> set[str]:
        return {path.stem for path in self.folder.glob("runs/*/[!.]*.jsonl")} | {
            *self.exported_runs
        }

    def contents(self, key: str) -> list[str]:
        """What the run has recorded: nothing, if it is not stored whole."""
        contents = self._read(key)[0]
        if not contents and key in self.exported_runs:
            return self.exported_runs[key].contents()
        return contents

    def has_run(self, key: str, required: Iterable[str]) -> bool:
        return set(required) <= set(self.contents(key))

    def run(self, key: str, required: Iterable[str] = ()) -> RunRecord | None:
        """The run's record, if it is stored, whole, and has recorded all that is required."""
        contents, body = self._read(key)
        record = self.exported_runs.get(key)
        if contents:
            record = replace(RunRecord(**json.loads(body)), has_logits=LOGITS in contents)
        return record if record and set(required) <= set(contents or record.contents()) else None

    def save_failure(self, key: str, cause: str, traceback: str) -> None:
        self._write(self.failure_path(key), f"{cause}\n\n{traceback}")

    def failures(self) -> dict[str, str]:
        """The cause of each run's last failure, by key."""
        causes = {}
        for path in self.folder.glob("failures/[!.]*.txt"):
            with suppress(FileNotFoundError):  # Another command has just finished the run.
                causes[path.stem] = path.read_text("utf-8", "replace").partition("\n")[0]
        return causes

    def failure_path(self, key: str) -> Path:
        return self.folder / "failures" / f"{key}.txt"

    def logits_folder(self, key: str) -> Path:
        return self.folder / "logits" / key

    def predictions_path(self, key: str) -> Path:
        return self.folder / "predictions" / f"{key}.npz"

    def name_damaged(self, say: Callable[[str], None], consequence: str) -> None:
        """Name the damaged files that have been met since the last call."""
        for path in sorted(self.damaged):
            say(f"{path} is damaged, and {consequence}.")
        self.damaged.clear()

    def remove_leftovers(self) -> None:
        """Delete the temporary files of killed commands. Recent ones may belong to a live one."""
        for path in self.folder.rglob(TEMPORARY_FILES):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _LEFTOVER_SECONDS:
                    path.unlink()

    def _write_run(self, key: str, record: RunRecord) -> None:
        """Two lines of JSON. The first is enough for planning, and has the second's checksum."""
        body = json.dumps(vars(record))
        header = {"records": record.contents(), "sha256": _checksum(key, body.encode())}
        self._write(Path(self._run_path(key)), f"{json.dumps(header)}\n{body}")

    def _write(self, path: Path, text: str) -> None:
        if self._version != version.FORMAT_VERSION:
            self._version = version.FORMAT_VERSION
            self._write(self._version_file, json.dumps({"format_version": self._version}))
        with atomic_write(path) as file:
            file.write(f"{text}\n".encode())

    def _read(self, key: str) -> tuple[list[str], bytes]:
        path = self._run_path(key)
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                first_line, body = file.read().split(b"\n", 1)
            body = body.rstrip()
            header = json.loads(first_line)
            if header["sha256"] == _checksum(key, body):
                return list(header["records"]), body
        except FileNotFoundError:
            return [], b""
        except (ValueError, KeyError, TypeError):
            pass
        self.damaged.add(Path(path))
        return [], b""

    def _manifest_path(self, name: str) -> Path:
        return self.folder / "experiments" / f"{name}.json"

    def _run_path(self, key: str) -> str:
        """Text, since making 90,000 `Path` objects takes longer than reading their files."""
        return f"{self.folder}/runs/{key[:2]}/{key}.jsonl"


def _checksum(key: str, body: bytes) -> str:
    return hashlib.sha256(key.encode() + body).hexdigest()
