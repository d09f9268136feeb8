"""Files out of PyPI and Debian packages, which are unpacked and never installed."""

import hashlib
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Package:
    registry: str
    name: str
    version: str
    sha256: str

    def unpack(self, downloads: Path) -> Path:
        """Download and unpack under `downloads`, unless that is done, and return the folder."""
        folder = downloads / self.name
        content = folder / "content"
        if content.exists():
            return content
        folder.mkdir(parents=True, exist_ok=True)
        if self.registry == "PyPI":
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            command += ["--only-binary=:all:", "--ignore-requires-python"]
            command += [f"{self.name}=={self.version}"]
        else:
            command = ["apt-get", "download", f"{self.name}={self.version}"]
        subprocess.run(command, cwd=folder, check=True)
        (archive,) = folder.iterdir()
        if hashlib.sha256(archive.read_bytes()).hexdigest() != self.sha256:
            sys.exit(f"{archive} is not the package that the bundled data was built from.")
        if self.registry == "PyPI":
            with zipfile.ZipFile(archive) as wheel:
                wheel.extractall(content)
        else:
            subprocess.run(["dpkg", "-x", archive, content], check=True)
        return content
