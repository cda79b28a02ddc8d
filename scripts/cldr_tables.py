"""Write monitor/fields/cldr.json from the Unicode CLDR data that Babel ships.

Reading every locale takes seconds, so the little that checks need is gathered here, once.
"""

import json
import re
import unicodedata
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

from babel import Locale, localedata
from babel.core import get_cldr_version
from babel.dates import format_timedelta
from babel.languages import get_official_languages
from babel.numbers import get_currency_precision, get_decimal_symbol, get_territory_currencies, list_currencies
from babel.units import format_unit

TARGET = Path(__file__).parent.parent / "monitor" / "fields" / "cldr.json"
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2592000, "year": 31536000}
COUNTS = (1, 2, 3, 5, 11, 21)  # enough for every plural form
WIDTHS = ("long", "short", "narrow")


def cleaned(text):
    letters = (each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf")
    return " ".join("".join(letters).split()).strip(". ")


def home_locales():
    """Each country's locales in its official languages, and in English."""
    for locale in map(Locale.parse, sorted(localedata.locale_identifiers())):
        if locale.territory and locale.territory.isalpha():
            languages = [each.partition("_")[0] for each in get_official_languages(locale.territory, de_facto=True)]
            if locale.language in (*languages, "en"):
                yield locale


def currencies(locales):
    """The codes that each sign or name can stand for, and the languages and decimal marks of each code's countries."""
    tables = {name: defaultdict(set) for name in ("signs", "names", "languages", "decimal_marks")}
    for locale in locales:
        for code in get_territory_currencies(locale.territory):
            tables["languages"][code].add(locale.language)
            tables["decimal_marks"][code].add(get_decimal_symbol(locale))
            for sign in (code, locale.currency_symbols.get(code), Locale("en").currency_symbols.get(code)):
                tables["signs"][cleaned(sign or "") or code].add(code)
            for name in native_names(locale, code):
                tables["names"][name].add(code)
    return {name: {key: " ".join(sorted(each)) for key, each in table.items()} for name, table in tables.items()}


def native_names(locale, code):
    """A currency's name at home, with its plurals and its short form."""
    forms = [locale.currencies.get(code, ""), *locale._data["currency_names_plural"].get(code, {}).values()]
    country = cleaned(locale.territories.get(locale.territory, "")).lower().split()
    for words in (cleaned(form).lower().split() for form in forms if form):
        nouns = [word for word in words if word[:3] not in {each[:3] for each in country} and word.isalpha()]
        if len(nouns) != 1 or len(nouns[0]) < 3:
            continue
        yield nouns[0]
        if not nouns[0].isascii() and unicodedata.name(nouns[0][0]).startswith("CYRILLIC"):
            yield nouns[0][:3]


def multipliers(locales):
    """By word and language, the power of ten."""
    powers = defaultdict(dict)
    for locale in locales:
        for width in locale.compact_decimal_formats.values():
            for patterns in width.values():
                for magnitude, pattern in patterns.items():
                    found = re.fullmatch(r"(0+) ?(\D+)", cleaned(pattern.pattern.replace("'", "")))
                    if found:
                        powers[found[2].lower()].setdefault(locale.language, len(magnitude) - len(found[1]))
    return powers


def time_phrases(languages):
    """Such as "# days ago", such as "days", and of those the months and years."""
    ages, units, long_units = set(), set(), set()
    for locale in languages:
        for unit, seconds in SECONDS.items():
            for width, count in ((width, count) for width in WIDTHS for count in COUNTS):
                past = timedelta(seconds=-count * seconds)
                ages.add(format_timedelta(past, unit, threshold=99, add_direction=True, format=width, locale=locale))
                name = cleaned(re.sub(r"\d+", "", format_unit(count, f"duration-{unit}", width, locale=locale))).lower()
                units.add(name)
                long_units.update([name] if unit in ("month", "year") and len(name) > 2 else [])
    ages = {" ".join(re.findall(r"#|[^\s#.]+", re.sub(r"\d+", "#", cleaned(each).lower()))) for each in ages}
    ages = {each for each in ages if each.count("#") == 1 and "-" not in each and each.strip("# ") not in units}
    return sorted(ages), sorted(each for each in units if each and " " not in each), sorted(long_units)


def main():
    locales = list(home_locales())
    languages = [Locale.parse(name) for name in sorted({locale.language for locale in locales})]
    ages, units, long_units = time_phrases(languages)
    tables = {
        "source": f"Derived from Unicode CLDR {get_cldr_version()}, © Unicode, Inc., under the Unicode License v3",
        **currencies(locales),
        "thousandths": sorted(code for code in list_currencies() if get_currency_precision(code) == 3),
        "multipliers": multipliers(locales),
        "ages": ages,
        "time_units": units,
        "months_and_years": long_units,
    }
    dumped = {name: json.dumps(table, ensure_ascii=False, sort_keys=True) for name, table in tables.items()}
    lines = (f'"{name}": {table}' for name, table in dumped.items())
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
