"""A catalog's table at a URL, downloaded once and kept under its SHA-256."""

from pathlib import Path
from urllib.parse import urljoin

from rtc_bench.data.cache import cache_folder
from rtc_bench.data.fetching import Say
from rtc_bench.data.sources.catalog_table import CatalogTable
from rtc_bench.data.sources.file import FileTable
from rtc_bench.data.table import Table


class UrlTable(CatalogTable):
    @property
    def server(self) -> str:
        return urljoin(str(self.entry.url), "/")

    @property
    def _path(self) -> Path:
        return cache_folder() / "urls" / str(self.entry.sha256).lower()

    def is_local(self) -> bool:
        return self._path.exists()

    def files(self) -> list[Path]:
        return [self._path]

    def fetch(self, say: Say) -> None:
        from rtc_bench.data.downloading import download, locked

        with locked(self._path, say):
            if not self.is_local():
                download(str(self.entry.url), self._path, f"sha256:{self._path.name}", say)

    def load(self, max_rows: int | None) -> Table:
        return FileTable(self.entry, self.may_exclude, self._path).load(max_rows)
