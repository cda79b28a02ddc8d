"""Writing files whole, and finding those that ship with the program."""

import os
import re
import shutil
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from monitor.errors import RecordmonError

_SITE = re.compile(r"^\[sites\..*?\n\n", re.M | re.S)
_PACKAGE = Path(__file__).parent.parent


def shipped(name: str) -> Path:
    """A wheel carries these inside the package; a checkout has them at its top."""
    return _PACKAGE / name if (_PACKAGE / name).exists() else _PACKAGE.parent / name


def write_whole(path: Path, content: str | bytes, private: bool = False) -> None:
    """A reader, or a crash, finds the old text or the new and never a part."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists() and not private:
            shutil.copymode(path, draft)
        draft.replace(path)
        if os.name == "posix":  # or a power cut could bring the old file back after the database has moved on
            folder = os.open(path.parent, os.O_RDONLY)
            with suppress(OSError):  # not every file system can
                os.fsync(folder)
            os.close(folder)
    finally:
        draft.unlink(missing_ok=True)


def free_path(path: Path) -> Path:
    """This one or, if it is taken, one with a number after it."""
    numbered = (path.with_name(f"{path.name}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


def copy_example(config: Path, with_site: bool = False) -> list[Path]:
    """Start a workspace. Nothing that exists is replaced. The example's site works only while the demo's shop runs."""
    if config.exists():
        raise RecordmonError(f"{config} already exists")
    wrappers = {config.parent / "wrappers" / path.name: path for path in shipped("wrappers").glob("*.toml")}
    copies = {
        target: source
        for target, source in ({config: shipped("config.toml")} | wrappers).items()
        if not target.exists()
    }
    for target, source in copies.items():
        text = source.read_text(encoding="utf-8")
        if target == config and not with_site:
            text = _SITE.sub(lambda site: re.sub(r"(?m)^(?=[^#\n])", "# ", site[0]), text)
        write_whole(target, text)
    return list(copies)
