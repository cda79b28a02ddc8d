"""Reading a TOML file into a model, with errors that name the file, the key and the likely fix."""

import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from monitor.errors import UsageError, did_you_mean

Model = TypeVar("Model", bound=BaseModel)
Location = Sequence[str | int]
MAX_BYTES = 5_000_000


class Invalid(UsageError):
    def __init__(self, path: Path | str, faults: list[tuple[str, str]]) -> None:
        """Each fault is a key, and what is wrong there."""
        super().__init__(path, faults)
        self.path, self.faults = path, faults

    def __str__(self) -> str:
        return "\n".join(": ".join(filter(None, [str(self.path), key, message])) for key, message in self.faults)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path}: larger than {MAX_BYTES // 1_000_000} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from None
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def parse(text: str, path: Path | str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply") from None
    except ValueError as error:
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1] if at else ""
        raise UsageError(f"{path}: not valid TOML: {error}{_syntax_hint(line)}") from None


def _syntax_hint(line: str) -> str:
    if re.search("[“”‘’]", line):
        return "; use straight quotes"
    if re.search("[\u00a0\u200b\ufeff]", line):
        return "; the line holds a no-break or invisible space"
    if "\\" in line:
        return "; a backslash needs 'single quotes' around the text"
    return "; text needs quotes around it" if re.search(r"=\s*[^\s\"'\[{]", line) else ""


def validated(
    model: type[Model], data: object, path: Path | str, place: Callable[[Location], Location] = lambda at: at
) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid(path, list(dict.fromkeys(_faults(error.errors(), place)))[:20]) from None


def _faults(errors: Iterable[ErrorDetails], place: Callable[[Location], Location]) -> Iterable[tuple[str, str]]:
    for error in errors:
        context = error.get("ctx", {})
        location = place([*error["loc"], *([context["key"]] if "key" in context else [])])
        key = ".".join(str(part) for part in location if part != "[key]")
        yield key, _message(error)


def _message(error: ErrorDetails) -> str:
    message = error["msg"].removeprefix("Value error, ")
    match error["type"]:
        case "missing":
            return "this key is required"
        case "literal_error":
            return message.removeprefix("Input ") + did_you_mean(error["input"], re.findall("'(.+?)'", message))
        case "tuple_type" | "list_type":
            return 'should be a list, such as ["a", "b"]'
        case "model_type" | "dict_type":
            return "should be a table"
        case "string_type":
            return "should be text in quotes"
    return message.removeprefix("Input ")
