"""Records' pictures, kept beside the database. A file holds its picture's type, a line break and its bytes."""

from hashlib import blake2b
from pathlib import Path

from monitor.clock import now
from monitor.store.files import write_whole
from monitor.verify.inputs import File

PICTURE_TYPES = ("jpeg", "jpg", "png", "gif", "webp", "avif", "svg+xml")
_RETRY_SECONDS = 3600
_KEPT_SECONDS = 30 * 86400


class Pictures:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, url: str) -> Path:
        return self._folder / blake2b(url.encode(), digest_size=16).hexdigest()

    def is_known(self, url: str) -> bool:
        """An empty file stands for a picture that did not come."""
        path = self.path(url)
        return path.exists() and (path.stat().st_size > 0 or _age(path) < _RETRY_SECONDS)

    def keep(self, url: str, file: File | None) -> None:
        kind = picture_type(file) if file else None
        write_whole(self.path(url), f"{kind}\n".encode() + file.body if file and kind else b"")

    def at(self, url: str) -> File | None:
        path = self.path(url)
        kind, _, body = (path.read_bytes() if path.exists() else b"").partition(b"\n")
        return File(kind.decode(), body) if body else None

    def drop_old(self) -> None:
        for path in self._folder.glob("*"):
            if _age(path) > _KEPT_SECONDS:
                path.unlink(missing_ok=True)


def picture_type(file: File) -> str | None:
    kind = file.type.partition(";")[0].strip().lower()
    return kind if kind.removeprefix("image/") in PICTURE_TYPES and kind.startswith("image/") else None


def _age(path: Path) -> float:
    return now().timestamp() - path.stat().st_mtime
