"""The numbers in a text, in any script, each with its currency and its multiplier."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from babel import Locale
from babel.numbers import get_decimal_symbol

from monitor.fields import cldr
from monitor.fields.currencies import codes_of, currency_after, currency_before, is_unmistakable, splits_a_word
from monitor.fields.notation import Notation, Unreadable
from monitor.pages.lexicon import listed

_NUMBER = re.compile(r"(?:(?<![\w.,])[.,])?\d+(?:[.,]\d+|[ '’]\d{3}(?!\d))*")
_WHOLE_PART = re.compile(r"\d*|\d{1,3}(?:([.,])\d{2,3}(?=\1))*[.,]\d{3}")
_NO_CENTS = re.compile(r"(?:[.,:] ?[-–—]{1,2}(?! ?\d))? ?")  # as in "50,- Kč"
_CENTS_APART = re.compile(r"(?<![\d.,])(\d[\d.]*[.,]) (\d\d)(?![\d.,%])(?! ?[x×])")
_CENTS_AFTER_SIGN = re.compile(
    r"(?<![\d.,€$£])(?<![€$£] )(\d{1,3}(?:[ .]?\d{3})*)(?: (?=€))?([€$£])(\d\d)(?![\d.,%]| ?[€$£])"
)
_RAISED_CENTS = re.compile(r"(?<=\d)[.,]?(?=[⁰¹²³⁴-⁹]{2})")
_FOOTNOTE = re.compile(r"(?<![⁰¹²³⁴-⁹m])[¹²³⁴-⁹](?![⁰¹²³⁴-⁹])")
_MINUS = re.compile(r"(?:^|[\s(:])[-−][^\s\d]{0,4}$|^\D{1,4}[-−]$")
_ARABIC_MARKS = str.maketrans("٫٬،", ".,,")
_LONGEST_MULTIPLIER = 14


@dataclass(frozen=True)
class Amount:
    """A number as it is written."""

    digits: str
    start: int  # in the normalised text, with its currency and multiplier
    end: int
    currency: str | None = None
    is_currency_first: bool = False
    multiplier: str = ""
    is_negative: bool = False
    has_dash: bool = False  # for its cents, as in "50,-"

    def value(self, notation: Notation) -> int | float:
        if len(self.digits) > 30:
            raise Unreadable("too many digits")
        mark = decimal_mark_in(self.digits)
        if mark is None:
            mark = self._settled_mark(notation)
        whole, _, fraction = self.digits.rpartition(mark) if mark else (self.digits, "", "")
        if not _WHOLE_PART.fullmatch(whole):
            raise Unreadable("the digits are grouped oddly")
        number = Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction or 0}").scaleb(self._power(notation))
        if self.currency == "¢" and not self.is_currency_first:
            number /= 100
        number = -number if self.is_negative else number
        return int(number) if number == int(number) else float(number)

    @property
    def has_cents(self) -> bool:
        return bool(re.search(r"[.,]\d\d$", self.digits))

    @property
    def _codes(self) -> set[str]:
        return codes_of(self.currency) if self.currency else set()

    def _settled_mark(self, notation: Notation) -> str:
        """For such as 1.299: its mark if that is the decimal one, and else nothing."""
        mark = self.digits[-4]
        decimal = get_decimal_symbol(notation.locale) if notation.locale else notation.decimal_mark
        decimal = decimal or self._mark_by_currency(mark) or self._mark_by_page(mark, notation)
        if not decimal and self.currency and len(self.digits) > 5:
            return ""  # only what costs very little, such as a litre of fuel, is priced in thousandths
        if not decimal:
            raise Unreadable(f"'{mark}' may mark decimals or thousands; set the site's locale")
        return mark if mark == decimal else ""

    def _mark_by_currency(self, mark: str) -> str | None:
        """Only a few currencies have thousandths, so in the others it is enough that the mark groups at home."""
        if not self._codes:
            return None
        if self._codes <= set(cldr.table("thousandths")):
            return mark
        at_home = [cldr.table("decimal_marks")[code].split() for code in self._codes]
        is_decimal = sum(mark in marks for marks in at_home) >= len(at_home) / 2
        return None if is_decimal else {".": ",", ",": "."}[mark]

    def _mark_by_page(self, mark: str, notation: Notation) -> str | None:
        """A page that does not place the currency as its language does is no witness for thousandths."""
        if not notation.page_locale:
            return None
        locale = Locale.parse(notation.page_locale)
        decimal: str = get_decimal_symbol(locale)
        is_placed_so = locale.currency_formats["standard"].pattern.startswith("¤") == self.is_currency_first
        return decimal if decimal != mark or (self.currency and is_placed_so) else None

    def _power(self, notation: Notation) -> int:
        """By the site's language, then by the currency's, then by English: "mil" and "billion" differ among them."""
        if not self.multiplier:
            return 0
        by_language = cldr.table("multipliers").get(self.multiplier, {})
        at_home = {language for code in self._codes for language in cldr.table("languages")[code].split()}
        is_distinctive = len(self.multiplier) > 4 or not self.multiplier.isascii()
        for powers in (
            {by_language.get(language) for language in {notation.language} - {"en"}},
            {by_language.get(language) for language in at_home - {"en"} if len(self._codes) == 1},
            {by_language.get("en", listed("multipliers").get(self.multiplier))},
            {power for power in by_language.values() if is_distinctive},
        ):
            if len(known := powers - {None}) == 1:
                return int(known.pop())
        raise Unreadable(f"it is not certain what “{self.multiplier}” multiplies by")


@lru_cache(maxsize=16384)
def normalised(text: str) -> str:
    """With Western digits and marks, and with cents where they belong."""
    if not text.isascii():
        text = _FOOTNOTE.sub("", _RAISED_CENTS.sub(".", text))
        shown = (each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf")
        text = "".join(str(unicodedata.decimal(each, each)) for each in shown).translate(_ARABIC_MARKS)
    return _CENTS_AFTER_SIGN.sub(r"\1,\3 \2", _CENTS_APART.sub(r"\1\2", text)).strip()


@lru_cache(maxsize=16384)
def amounts_in(text: str) -> tuple[Amount, ...]:
    """Their places are those in the normalised text."""
    text = normalised(text)
    amounts: list[Amount] = []
    for number in _NUMBER.finditer(text):
        amounts.append(_amount(number, amounts[-1].end if amounts else 0))
    return tuple(amounts)


def currency_of(text: str) -> str | None:
    """The sign or code beside the first amount, as the site writes it."""
    return next((amount.currency for amount in amounts_in(text) if amount.currency), None)


def money_in(text: str) -> list[Amount]:
    """The amounts that are money to anyone's eye, in a text that is not known to hold a price."""
    return [amount for amount in amounts_in(text) if amount.has_dash or _has_sure_currency(amount)]


def _has_sure_currency(amount: Amount) -> bool:
    return bool(amount.currency and (is_unmistakable(amount.currency) or amount.has_cents))


def decimal_mark_in(digits: str) -> str | None:
    """Nothing if it has none, and None if it could be read either way."""
    marks = re.findall("[.,]", digits)
    if not marks:
        return ""
    mark: str = marks[-1]
    before, _, after = digits.rpartition(mark)
    if len(after) != 3 or len(set(marks)) > 1:
        return mark
    if len(marks) > 1:
        return ""
    return None if 1 <= len(before.lstrip("0")) <= 3 else mark


def _amount(number: re.Match[str], earliest: int) -> Amount:
    text = number.string
    digits = re.sub("[ '’]", "", number[0])
    lead = text[earliest : number.start()]
    is_negative = bool(_MINUS.search(lead[-6:])) and not earliest
    no_cents = _NO_CENTS.match(text, number.end())
    assert no_cents
    after = currency_after(text, no_cents.end())
    before = currency_before(lead, len(lead))
    if before and after and not is_unmistakable(before):
        before = None
    if no_cents[0].strip():
        digits += ",00" if "." in digits else ".00"
    multiplier = _multiplier_at(text, no_cents.end())
    end = no_cents.end() + len(multiplier) if multiplier else number.end()
    if before:
        return Amount(digits, earliest + lead.rindex(before), end, before, True, multiplier, is_negative)
    beyond = len(text) - len(text[end:].lstrip(". "))
    currency = currency_after(text, beyond) if multiplier else None
    if currency:
        return Amount(digits, number.start(), beyond + len(currency), currency, False, multiplier, is_negative)
    if after and not _is_english_multiplier(after.lower()):
        return Amount(digits, number.start(), no_cents.end() + len(after), after, False, "", is_negative)
    return Amount(digits, number.start(), end, None, False, multiplier, is_negative, bool(no_cents[0].strip()))


def _is_english_multiplier(word: str) -> bool:
    return word in listed("multipliers") or "en" in cldr.table("multipliers").get(word, ())


def _multiplier_at(text: str, start: int) -> str:
    tail = text[start : start + _LONGEST_MULTIPLIER + 1].lower()
    for end in range(len(tail), 0, -1):
        word = tail[:end]
        # Another language's single letter is likelier a word, as in "$5 a month".
        is_foreign = word in cldr.table("multipliers") and (end > 1 or not word.isascii() or text[start - 1].isdigit())
        if (_is_english_multiplier(word) or is_foreign) and not splits_a_word(tail, end):
            return word
    return ""
