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


def test_a_few_words_of_another_script_among_many_numbers(load):
    frame = pd.DataFrame({f"x{i}": [i / 7, i / 9] * 10 for i in range(30)})
    content = frame.assign(churn=["Москва", "Омск"] * 10).to_csv(index=False).encode("cp1251")
    assert load(content).class_names == ("Москва", "Омск")


def test_a_nul_in_a_cell(load):
    assert load("x,z,churn\n" + "1,a\0b,sí\n2,c,no\n" * 10, encoding="utf-8").shape.n_rows == 20
