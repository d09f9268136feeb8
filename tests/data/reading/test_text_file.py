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
