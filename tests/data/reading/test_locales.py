"""A table that is written in a random locale and layout comes back the same, or is refused."""

import csv
import io
from datetime import date, timedelta
from random import Random

import pandas as pd
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent

from rtc_bench.errors import InputError

LOCALES = ["en_US", "en_GB", "en_IN", "en_ZA", "de_DE", "de_CH", "fr_FR", "es_ES", "it_IT", "pt_BR"]
LOCALES += ["nl_NL", "sv_SE", "pl_PL", "tr_TR", "ja_JP", "zh_CN", "hu_HU", "ko_KR"]


def draw_table(rng):
    def column(draw):
        return [draw() for _ in range(n_rows)]

    n_rows, start = rng.choice([15, 60, 150]), date(rng.randint(1950, 2022), 1, 1)
    size, decimals = rng.choice([9, 2000, 10**6]), rng.choice([0, 1, 2, 3])
    n_days = rng.choice([12, 400, 3000])
    return pd.DataFrame(
        {
            "amount": column(lambda: round(rng.uniform(-size, size), decimals)),
            "count": column(lambda: rng.randint(0, 30_000)),
            "price": column(lambda: round(rng.uniform(-50, 5000), 2)),
            "share": column(lambda: rng.randint(0, 100) / 100),
            "day": column(lambda: start + timedelta(rng.randrange(n_days))),
            "city": column(lambda: rng.choice(["Köln", "Paris, TX", 'The "Hague"', "a;b"])),
            "churn": column(lambda: rng.choice(["no", "yes"])),
        }
    )[
        [
            *rng.sample(["amount", "count", "price", "share", "day"], rng.randint(1, 4)),
            "city",
            "churn",
        ]
    ]


def write(table, rng):
    locale, groups = Locale.parse(rng.choice(LOCALES)), rng.random() < 0.7
    currency, style = rng.choice(["EUR", "USD", "BRL"]), rng.choice(["standard", "accounting"])
    days = rng.choice(["short", locale.date_formats["short"].pattern.replace("yy", "y"), "y-MM-dd"])
    spell = {
        "amount": lambda x: format_decimal(x, locale=locale, group_separator=groups),
        "count": lambda x: format_decimal(x, locale=locale, group_separator=groups),
        "price": lambda x: format_currency(x, currency, locale=locale, format_type=style),
        "share": lambda x: format_percent(x, locale=locale),
        "day": lambda x: format_date(x, days, locale=locale),
        "city": str,
        "churn": lambda x: x.upper() if rng.random() < 0.05 else x,
    }
    names = list(table)
    names.insert(rng.randrange(len(names)), names.pop())
    rows = [names, *([spell[n](row[n]) for n in names] for row in table.to_dict("records"))]
    extras = [
        (len(rows), ["Source: our own survey"]),
        (len(rows), ["Total" if name == "churn" else "" for name in names]),
        (9, []),
        (6, names),
        (0, ["Customers, by city"]),
    ]
    for index, row in extras:
        if rng.random() < 0.3:
            rows.insert(index, row)
    has_comma = "," in format_decimal(0.5, locale=locale)
    text = io.StringIO()
    csv.writer(
        text,
        # As in a spreadsheet, commas separate cells only where the decimal mark is a point.
        delimiter=rng.choice(";\t|" if has_comma else ",,;\t|"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    ).writerows(rows)
    try:
        return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    except UnicodeEncodeError:
        return text.getvalue().encode()


def test_the_same_table_or_a_refusal(load):
    n_read = 0
    for seed in range(30):
        table = draw_table(rng := Random(seed))
        try:
            found = load(write(table, rng))
        except InputError as error:
            assert "is ambiguous" in str(error), seed  # noqa: PT017
        else:
            n_read += 1
            assert found.fingerprint() == load(table.to_parquet()).fingerprint(), seed
    assert n_read >= 22
