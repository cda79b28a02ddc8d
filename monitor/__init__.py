"""recordmon watches search results and repairs its own wrappers. docs/python.md describes what is imported here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.api import Extractor, Result, discover, extract_records, read_changes, read_records, repair
    from monitor.errors import RecordmonError

__all__ = [
    "Extractor",
    "RecordmonError",
    "Result",
    "discover",
    "extract_records",
    "read_changes",
    "read_records",
    "repair",
]


def __getattr__(name: str) -> object:
    """They are imported when first used, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'monitor' has no attribute {name!r}")
    return getattr(import_module("monitor.api"), name)
