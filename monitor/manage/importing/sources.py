"""Telling what a path holds, and reading its watches."""

import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from monitor.errors import UsageError
from monitor.manage.importing import changedetection, urlwatch
from monitor.manage.importing.watch import Watch, Watches
from monitor.pages.page import decode

MAX_BYTES = 100_000_000  # of all the files that are read
_ADDRESS = re.compile(r'"?(https?://[^\s"]+)(?:[\s"].*)?', re.I)
_KEY_OF_A_JOB = re.compile(r"^[ \t-]*(?:url|navigate|command|name|kind) ?:", re.M)
_USUAL_FILES = (*changedetection.SETTINGS_FILES, *urlwatch.JOB_FILES)


def read_watches(path: Path) -> Watches:
    if not path.exists():
        raise UsageError(f"{path} does not exist")
    try:
        return _Source().read(path)
    except OverflowError:
        raise UsageError(f"{path} holds more than {MAX_BYTES // 1_000_000} MB of watches") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise UsageError(f"{path} is a damaged or encrypted zip file: {error}") from None


class _Source:
    def __init__(self) -> None:
        self._room = MAX_BYTES

    def read(self, path: Path) -> Watches:
        if path.is_dir():
            return self._of_folder(path)
        if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return self._of_backup(path, archive)
        text = self._reader(path)()
        if text.lstrip().startswith("{") or path.suffix.lower() == ".json":
            beside = self._files_in(path.parent) if path.name in changedetection.SETTINGS_FILES else {}
            return changedetection.read(path.name, {**beside, path.name: lambda: text})
        if _KEY_OF_A_JOB.search(text):
            paths = (path.with_name(name) for name in urlwatch.SETTINGS_FILES)
            settings = next((self._reader(each)() for each in paths if each.is_file() and each != path), "")
            return urlwatch.read(path.name, text, settings)
        return _of_addresses(path, text)

    def _of_folder(self, folder: Path) -> Watches:
        for name in _USUAL_FILES:
            if (folder / name).is_file():
                return self.read(folder / name)
        raise UsageError(f"{folder} has none of {', '.join(_USUAL_FILES)}")

    def _of_backup(self, path: Path, archive: zipfile.ZipFile) -> Watches:
        names = archive.namelist()
        settings = [name for name in names if name.rpartition("/")[2] in changedetection.SETTINGS_FILES]
        if not settings:
            raise UsageError(f"{path} is no backup of changedetection.io")
        folder, slash, first = min(settings).rpartition("/")
        inside = {name.removeprefix(folder + slash): name for name in names if name.startswith(folder + slash)}
        files = {key: partial(self._text, partial(archive.open, name)) for key, name in inside.items()}
        return changedetection.read(first, files)

    def _files_in(self, folder: Path) -> changedetection.Files:
        paths = (path for pattern in ("*/*.json", "headers*.txt", "*/headers.txt") for path in folder.glob(pattern))
        return {path.relative_to(folder).as_posix(): self._reader(path) for path in paths}

    def _reader(self, path: Path) -> Callable[[], str]:
        return partial(self._text, lambda: path.open("rb"))

    def _text(self, opened: Callable[[], IO[bytes]]) -> str:
        with opened() as file:
            content = file.read(self._room + 1)
        self._room -= len(content)
        if self._room < 0:
            raise OverflowError
        return decode(content, "text/plain; charset=utf-8")[1]


def _of_addresses(path: Path, text: str) -> Watches:
    lines = [line for each in text.splitlines() if (line := each.strip()) and not line.startswith("#")]
    found = {line: _ADDRESS.fullmatch(line) for line in lines}
    if not any(found.values()):
        raise UsageError(f"{path} is no list of addresses, and no file of changedetection.io, urlwatch or webchanges")
    return Watches(
        [Watch(url[1]) if url else Watch("", line[:60], refusal="it is no address") for line, url in found.items()]
    )
