"""How one number is written: 1,234.5, 1.234,5, 1 234,5, (12), 12-, $12, 12 %, 12.5 kg."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import NumberFormatError, get_group_symbol, parse_decimal

# Arrow uses these two patterns too. The text before the digits takes the point of "Rs.12".
BEFORE = r"(?:\D*?[A-Za-z]\.)?\D*?"
DIGITS = r"(?:[.,]\d+|\d(?:[\d.,' ’]*\d)?)(?:[eE][-+]?\d+)?"
# Locales that between them have every usual grouping of digits, by their decimal mark.
LOCALES = {".": ("en", "en_IN"), ",": ("de",)}

# A price may end in ",-" for no cents, and an area in m2.
_AMOUNT = re.compile(rf"({BEFORE})({DIGITS})(?:[.,]-*)?(\D*(?:m\d)?)", re.ASCII)
# R 12 and R12.50 are rand, but R12 is a code.
_RAND = re.compile(r"[-(]?R(?: -?\d.*|-?[\d, ]+[.,]\d\d\)?)")
_SIGNS = {"n": 1, "+n": 1, "-n": -1, "n-": -1, "(n)": -1}


class Amount(NamedTuple):
    # The digits' value by each decimal mark with which they are well formed.
    values: dict[str, float]
    # 0 for the dash that accountants write for zero.
    sign: int = 1
    unit: str = ""
    is_money: bool = False


@lru_cache(2**14)
def read_amount(text: str) -> Amount:
    """Text that is no number has no values."""
    text = re.sub("[−–—]", "-", text)
    if re.fullmatch(r"(?i)[-+]?inf(inity)?", text):
        return Amount(dict.fromkeys(LOCALES, float("inf")), -1 if text[0] == "-" else 1)
    if text.count("-") == 1 and _is_currency(unit := text.strip("- ")):
        return Amount(dict.fromkeys(LOCALES, 0), 0, unit, is_money=True)
    if not (parts := _AMOUNT.fullmatch(text)):
        return Amount({})
    before, digits, after = parts.groups()
    sign = _SIGNS.get(re.sub(r"[^-+()]", "", before) + "n" + re.sub(r"[^-+()]", "", after))
    prefix, suffix = before.strip("-+( "), after.strip("-) ")
    # Other text before a number makes it a name, as in "room 12", and so does "5-star".
    is_priced = _is_currency(prefix) or bool(_RAND.fullmatch(text))
    if not sign or re.search(r"-\w", after) or not (is_priced or prefix in ("", "%", "'")):
        return Amount({})
    unit = prefix + suffix
    if _is_currency(unit) or (is_priced and not suffix):
        return Amount(_values(digits), sign, unit, is_money=True)
    return Amount(_values(digits), sign, re.sub(r"(?<=\w{3})s$", "", unit))  # 1 year, 2 years


def _values(digits: str) -> dict[str, float]:
    digits, values = re.sub("^(?=[.,])", "0", digits), {}
    for mark, locales in LOCALES.items():
        # Digits are grouped in one way, so the comma of 1 234,567 is a decimal mark.
        if re.search("[ '’]", digits) and re.search("[.,]", digits.replace(mark, "")):
            continue
        for locale in locales:
            with suppress(NumberFormatError, ArithmeticError):
                grouped = re.sub("[ '’]", get_group_symbol(locale), digits)
                values[mark] = float(parse_decimal(grouped, locale, strict=True))
    return values


def _is_currency(text: str) -> bool:
    if len(text) <= 1:
        return bool(text) and unicodedata.category(text) == "Sc"
    from price_parser import parse_price

    return len(text) <= 4 and parse_price(f"{text} 1").currency in (text, text.rstrip("."))
