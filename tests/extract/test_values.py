import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.fields.amounts import currency_of
from monitor.fields.notation import Notation, Unreadable
from monitor.fields.registry import type_named


def value(kind, text, locale=None):
    return type_named(kind).read(text, Notation(locale, base="https://shop.example/a/b"))


@pytest.mark.parametrize(
    ("text", "locale", "amount"),
    [
        ("1.299,00 €", None, 1299),
        ("$1,299.00", None, 1299),
        ("$1,299", None, 1299),
        ("1.299 €", "de", 1299),
        ("1.299 €", "en", 1.299),
        ("1 299,50 zł", None, 1299.5),
        ("CHF 1'299.90", None, 1299.9),
        ("₹1,29,999", None, 129999),
        ("$0.999", None, 0.999),
        ("$.99", None, 0.99),
        ("-$5", None, -5),
        ("12,- €", None, 12),
        ("Now only £7.50!", None, 7.5),
        ("$20.00 USD", None, 20),
        ("Rs.499", None, 499),
        ("19.99", None, 19.99),
        ("£8.00 (20% off)", None, 8),
    ],
)
def test_prices(text, locale, amount):
    assert value("price", text, locale) == amount


@pytest.mark.parametrize(
    "text",
    ["1.299 €", "2 for $5", "$10 $20", "4.5 stars", "Free delivery", "1,2,3 €", "ABC 12"],
)
def test_what_is_not_one_certain_price_is_refused(text):
    with pytest.raises(Unreadable):
        value("price", text)


@pytest.mark.parametrize(
    ("text", "number"), [("42 reviews", 42), ("4,6", 4.6), ("1,234,567", 1234567), ("-3.5 °C", -3.5)]
)
def test_numbers(text, number):
    assert value("number", text) == number


@pytest.mark.parametrize("text", ["4.5 out of 5", "1,234", "1.2k", "none"])
def test_what_is_not_one_certain_number_is_refused(text):
    with pytest.raises(Unreadable):
        value("number", text)


@pytest.mark.parametrize(
    ("text", "locale"),
    [
        ("2027-03-02", None),
        ("2027-03-02T10:00:00Z", None),
        ("02/03/2027", "en_GB"),
        ("03/02/2027", "en_US"),
        ("2/3/27", "fr"),
        ("02.03.2027", None),
        ("Posted March 2nd, 2027 at 10:30", None),
        ("2. März 2027", None),
        ("2 de marzo de 2027", "es"),
        ("2 марта 2027 г.", None),
        ("02-Mar-2027", None),
        ("2027年3月2日", None),
    ],
)
def test_dates(text, locale):
    assert value("date", text, locale) == "2027-03-02"


@pytest.mark.parametrize(
    "text", ["02/03/2027", "12", "March 2027", "2 days ago", "2027-02-30", "2027-01-01 to 2027-02-01"]
)
def test_what_is_not_one_certain_date_is_refused(text):
    with pytest.raises(Unreadable):
        value("date", text)


def test_urls():
    assert value("url", "../c?d=1") == "https://shop.example/c?d=1"
    for text in ("javascript:alert(1)", "JaVaScRiPt:x", "http://[bad"):
        with pytest.raises(Unreadable):
            value("url", text)


def test_currencies():
    assert [currency_of(text) for text in ("US$5", "5 €", "5 EUR", "5")] == ["US$", "€", "EUR", None]


@given(st.sampled_from(["number", "price", "date", "url"]), st.text("0123456789.,-/ $€:'٣²aM", max_size=14))
def test_any_text_gives_a_value_or_a_reason(kind, text):
    with contextlib.suppress(Unreadable):
        assert value(kind, text) is not None


@pytest.mark.parametrize(
    ("text", "locale", "amount"),
    [
        ("$10 - $20", None, 10),
        ("10 bis 20 €", None, 10),
        ("£40-55k", None, 40_000),
        ("Free", None, 0),
        ("R$ 320 mil", "pt_BR", 320_000),
        ("₹2.5 Cr", "en_IN", 25_000_000),
        ("₹18 Lakhs", "en_IN", 1_800_000),
        ("₹ 9 LPA", "en_IN", 900_000),
        ("Rp 600 Juta", "id", 600_000_000),
        ("Rp 25rb", "id", 25_000),
        ("¥3.4万起", "zh", 34_000),
        ("€ 1,5 miljoen", "nl", 1_500_000),
        ("€2,5 Mill.", "de", 2_500_000),
        ("$3MM", "en_US", 3_000_000),
        ("85,00 TL", "tr", 85),
        ("85 грн", "uk", 85),
        ("R85", "en_ZA", 85),
        ("RM 85.00", "ms", 85),
        ("85.00 ر.س.", "ar_SA", 85),
        ("\u200f85.00\xa0\u200f₪", "he", 85),
        ("٨٥ ج.م", None, 85),
        ("12€99", None, 12.99),
    ],
)
def test_ranges_multipliers_and_other_currencies(text, locale, amount):
    assert value("price", text, locale) == amount


@pytest.mark.parametrize(("text", "locale"), [("01/02/2570", "th"), ("1406/01/15", "fa"), ("03/04/0207", "en_US")])
def test_a_year_of_another_calendar_or_a_mistyped_one_is_refused(text, locale):
    with pytest.raises(Unreadable, match="year"):
        value("date", text, locale)
