"""The kinds of value that the config holds."""

import math
import re
from datetime import datetime, time
from typing import Annotated
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BeforeValidator, Field
from w3lib.encoding import resolve_encoding

from monitor.config.dates import DATE
from monitor.errors import did_you_mean

DAY = 86400
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}


def _seconds(value: object) -> float:
    text = str(value).lower()
    part = r"(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)"
    if not re.fullmatch(rf"\s*(?:{part}\s*)+", text):
        raise ValueError(f'{value!r} is not a duration such as "30s", "15m", "1h" or "1d"')
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(part, text))
    if seconds > 100 * 366 * DAY:
        raise ValueError("should be at most 100 years")
    return seconds


def _seconds_or_number(value: object) -> object:
    return _seconds(value) if isinstance(value, str) and value[-1:].isalpha() else value


def _name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise ValueError("a name has up to 64 letters, digits, '_', '-' and '.', and starts with a letter or digit")
    return name


def _cron(expression: str) -> str:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("it needs five fields: minute, hour, day, month and weekday")
        next(CronSim(expression, datetime(2000, 1, 1)))
    except (CronSimError, StopIteration) as error:
        raise ValueError(f"{expression!r} is not a usable cron expression: {error or 'it never fires'}") from None
    return expression


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name!r}{did_you_mean(name, available_timezones())}") from None
    return name


def _locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError  # a config without a locale does not pay for its import

    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f'unknown locale {name!r}; write it as "de" or "en-GB"') from None


def web_address(url: str) -> str:
    url = url.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be an address that starts with http:// or https://")
    for placeholder in re.findall(r"(?<!\$)\{(\w+|(?:to|yester)day[^{}]*)\}", url):
        if placeholder not in ("keyword", "page") and not DATE.fullmatch(f"{{{placeholder}}}"):
            hint = did_you_mean(placeholder, ["{keyword}", "{page}", "{today}", "{today-7d}", "{yesterday}"])
            raise ValueError(f"unknown placeholder {{{placeholder}}}{hint}")
    return url


def without_login(url: str) -> str:
    """A page's links are resolved against its address, and must not inherit its password."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _scheme(*schemes: str) -> AfterValidator:
    def checked(url: str) -> str:
        parts = urlsplit(url.strip())
        if (parts.scheme not in schemes or parts.port == 0 or not parts.netloc + parts.path) and "${" not in url:
            raise ValueError(f"should be an address that starts with {' or '.join(f'{each}://' for each in schemes)}")
        return url.strip()

    return AfterValidator(checked)


def _encoding(name: str) -> str:
    if not (known := resolve_encoding(name)):
        raise ValueError(f'unknown encoding {name!r}; write it as "windows-1251" or "shift_jis"')
    return known


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not (value.isascii() and value.isprintable()):
            raise ValueError(f"{name!r} is not a header's name, or its value is not one line of ASCII")
    return {name: value.strip() for name, value in headers.items()}


def _hours(value: object) -> tuple[time, time]:
    clock = r"([01]?\d|2[0-4])(?:[:.]([0-5]\d))?"
    if not (found := re.fullmatch(rf"\s*{clock}\s*(?:[-–—]|to)\s*{clock}\s*", str(value))):
        raise ValueError(f'{value!r} is not a span of hours such as "22:00-07:00"')
    start, end = (time(int(found[at]) % 24, int(found[at + 1] or 0)) for at in (1, 3))
    if start == end:
        raise ValueError("the span starts when it ends")
    return start, end


def _template(source: str) -> str:
    from jinja2 import Environment, TemplateSyntaxError

    try:
        Environment().parse(source)
    except TemplateSyntaxError as error:
        raise ValueError(f"line {error.lineno} of the template: {error.message}") from None
    except RecursionError:
        raise ValueError("the template nests too deeply") from None
    return source


def _pattern(source: str) -> str:
    import regex

    # Counted repeats are written out when it is compiled.
    if math.prod(max(int(count), 1) for count in re.findall(r"\{(\d+)", source)) > 100_000:
        raise ValueError("its counted repeats are too large")
    try:
        regex.compile(source)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"{source!r} is not a regular expression: {error}") from None
    return source


def _token(token: str) -> str:
    if not re.fullmatch("[!-~]+", token):
        raise ValueError("should be ASCII letters, digits or signs, without spaces")
    return token


def _keywords(keywords: tuple[str, ...]) -> tuple[str, ...]:
    if not all(keyword.strip() for keyword in keywords):
        raise ValueError("a keyword is blank")
    return tuple(dict.fromkeys(keyword.strip() for keyword in keywords))


Name = Annotated[str, AfterValidator(_name)]
Duration = Annotated[float, BeforeValidator(_seconds)]
Seconds = Annotated[float, BeforeValidator(_seconds_or_number), Field(ge=0, le=86400)]
Cron = Annotated[str, AfterValidator(_cron)]
Timezone = Annotated[str, AfterValidator(_timezone)]
Url = Annotated[str, AfterValidator(web_address)]
Hours = Annotated[tuple[time, time], BeforeValidator(_hours)]
Template = Annotated[str, Field(max_length=20_000), AfterValidator(_template)]
Pattern = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_pattern)]
Token = Annotated[str, AfterValidator(_token)]
Proxy = Annotated[str, _scheme("http", "https", "socks5")]
RedisUrl = Annotated[str, _scheme("redis", "rediss", "unix")]
Keywords = Annotated[tuple[str, ...], AfterValidator(_keywords)]
LocaleName = Annotated[str, AfterValidator(_locale)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Headers = Annotated[dict[str, str], AfterValidator(_headers)]
HeaderValue = Annotated[str, AfterValidator(lambda value: _headers({"User-Agent": value})["User-Agent"])]
