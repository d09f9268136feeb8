import pandas as pd
import pytest
from babel import Locale


def test_the_flag_settles_another_latin_encoding(load):
    labels = ("došlo", "může")
    content = pd.DataFrame({"x": 0.5, "churn": labels * 10}).to_csv().encode("cp1250")
    assert "--encoding" in load(content).notes[0]
    assert load(content, encoding="cp1250").class_names == labels


@pytest.mark.parametrize(
    ("encoding", "labels"), [("koi8-r", ("да", "нет")), ("cp1252", ("a————b", "no"))]
)
def test_a_few_words_in_doubt_need_the_flag(load, encoding, labels):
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


@pytest.mark.parametrize("word", ["€€€€", "é\xa0\xa0\xa0\xa0", "«\xa0État\xa0»", "þýða"])
def test_a_run_of_western_signs_is_no_other_script(load, word):
    content = pd.DataFrame({"x": 0.5, "churn": ["no", f"a{word}b"] * 10}).to_csv()
    assert load(content.encode("cp1252")).class_names == load(content).class_names


@pytest.mark.parametrize("word", ["männlich", "€12", "5 °C"])
def test_rows_appended_in_another_encoding_are_refused(load, word):
    rows = f"0.5,{word}\n0.7,no\n" * 10
    with pytest.raises(ValueError, match="--encoding"):
        load(b"x,churn\n" + rows.encode() + rows.encode("cp1252"))


@pytest.mark.parametrize(("encoding", "city"), [("cp1251", "Москва"), ("gbk", "上海市")])
def test_english_words_do_not_hide_another_script(load, encoding, city):
    words = [name for name in Locale("en").territories.values() if name.isascii()]
    content = pd.DataFrame({"country": words, "city": city, "churn": "no"}).to_csv()
    with pytest.raises(ValueError, match=f"If it has '{city}', add --encoding"):
        load(content.encode(encoding))


def test_a_nul_in_a_cell(load):
    assert load("x,z,churn\n" + "1,a\0b,sí\n2,c,no\n" * 10, encoding="utf-8").shape.n_rows == 20
