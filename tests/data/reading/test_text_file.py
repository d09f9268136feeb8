import pandas as pd
import pytest
from babel import Locale


def test_the_flag_settles_another_latin_encoding(load):
    labels = ("došlo", "může")
    content = pd.DataFrame({"x": 0.5, "churn": labels * 10}).to_csv().encode("cp1250")
    assert "--encoding" in load(content).notes[0]
    assert load(content, encoding="cp1250").class_names == labels


@pytest.mark.parametrize("encoding", ["koi8-r", "cp1251"])
def test_another_script_needs_the_flag(load, encoding):
    labels = ("остался", "ушел")
    content = pd.DataFrame({"x": 0.5, "churn": labels * 10}).to_csv().encode(encoding)
    with pytest.raises(ValueError, match=r"encoding is in doubt.*--encoding"):
        load(content)
    assert load(content, encoding=encoding).class_names == labels


def test_the_first_accent_may_come_late(load):
    text = "x,churn\n" + f"0.{'5' * 100},no\n" * 20_000 + "1,sí\n" * 5
    assert load(text.encode("cp1252")).class_names == ("no", "sí")


@pytest.mark.parametrize(
    "labels",
    [("a", "é"), ("€12", "€3"), ("b", "£5"), ("12 °C", "Größe"), ("bas", "élevé"), ("1", "½")],
)
def test_a_few_accents_are_windows_1252(load, labels):
    content = pd.DataFrame({"x": 0.5, "churn": labels * 10}).to_csv().encode("cp1252")
    assert load(content).class_names == labels


@pytest.mark.parametrize("word", ["€€€€", "é\xa0\xa0\xa0\xa0", "«\xa0État\xa0»", "þýða", "————"])
def test_a_run_of_western_signs_is_no_other_script(load, word):
    content = pd.DataFrame({"x": 0.5, "churn": ["no", f"a{word}b"] * 10}).to_csv()
    assert load(content.encode("cp1252")).class_names == load(content).class_names


@pytest.mark.parametrize("word", ["männlich", "€12", "déjà"])
def test_rows_appended_in_another_encoding_have_the_same_values(load, word):
    rows = f"0.5,{word},{word}\n0.7,no,no\n" * 10
    mixed = load(b"x,z,churn\n" + rows.encode() + rows.encode("cp1252"))
    clean = load("x,z,churn\n" + 2 * rows)
    assert mixed.class_names == clean.class_names
    assert mixed.fingerprint() == clean.fingerprint()


@pytest.mark.parametrize("amount", ["€{}", "{} €", "£{}", "{} °C"])
def test_a_few_amounts_in_another_encoding_are_not_lost(load, amount):
    rows = [f"{amount.format(n)},{n % 2}\n" for n in range(100)]
    with pytest.raises(ValueError, match=r"'x' is ambiguous.* in row 100"):
        load("".join(["x,churn\n", *rows[:98]]).encode("cp1252") + "".join(rows[98:]).encode())


@pytest.mark.parametrize(
    ("encoding", "cities"), [("cp1251", ["Москва", "Казань"]), ("gbk", ["上海市", "北京市"])]
)
def test_english_words_do_not_hide_another_script(load, encoding, cities):
    words = [name for name in Locale("en").territories.values() if name.isascii()][:200]
    content = pd.DataFrame({"country": words, "city": cities * 100, "churn": "no"}).to_csv()
    with pytest.raises(ValueError, match=f"If it has '{cities[0]}', add --encoding"):
        load(content.encode(encoding))


def test_a_nul_in_a_cell(load):
    assert load("x,z,churn\n" + "1,a\0b,sí\n2,c,no\n" * 10, encoding="utf-8").shape.n_rows == 20
