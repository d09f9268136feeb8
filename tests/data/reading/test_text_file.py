import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("encoding", "labels"), [("cp1250", ("došlo", "může")), ("koi8-r", ("да", "нет"))]
)
def test_the_flag_settles_the_encoding(load, encoding, labels):
    content = pd.DataFrame({"x": 0.5, "churn": labels * 10}).to_csv().encode(encoding)
    assert "--encoding" in load(content).notes[0]
    assert load(content, encoding=encoding).class_names == labels


def test_the_first_accent_may_come_late(load):
    text = "x,churn\n" + f"0.{'5' * 100},no\n" * 20_000 + "1,sí\n" * 5
    assert load(text.encode("cp1252")).class_names == ("no", "sí")


@pytest.mark.parametrize("labels", [("a", "é"), ("€12", "€3"), ("b", "£5"), ("12 °C", "Größe")])
def test_a_few_accents_are_windows_1252(load, labels):
    content = pd.DataFrame({"x": 0.5, "churn": labels * 10}).to_csv().encode("cp1252")
    assert load(content).class_names == labels


@pytest.mark.parametrize("word", ["€€€€", "————", "é\xa0\xa0\xa0\xa0", "«\xa0État\xa0»", "þýða"])
def test_a_run_of_western_signs_is_no_other_script(load, word):
    content = pd.DataFrame({"x": 0.5, "churn": ["no", f"a{word}b"] * 10}).to_csv()
    assert load(content.encode("cp1252")).class_names == load(content).class_names


def test_a_nul_in_a_cell(load):
    assert load("x,z,churn\n" + "1,a\0b,sí\n2,c,no\n" * 10, encoding="utf-8").shape.n_rows == 20
