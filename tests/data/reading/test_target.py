import re

import numpy as np
import pandas as pd
import pytest

from rtc_bench.errors import InputError


def labelled(labels):
    return pd.DataFrame({"x": 0.5, "churn": labels})


def test_numeric_labels_sort_as_numbers_and_one_is_one_however_written(load):
    labels = ["10", "2", "2.0", "1.000000000000000000e+01", "-1", "NA"] * 5
    table = load(pd.DataFrame({"x": 0.5, "churn": labels}))
    assert table.class_names == ("-1", "2", "10")
    assert table.labels[:5].tolist() == [2, 1, 1, 2, 0]
    assert "Left out 5 rows without a label, such as 'NA' in row 7." in table.notes[0]


def test_a_label_that_is_a_word_is_a_class(load):
    table = load(labelled(["EU", "NA", "None", "?", ""] * 10))
    assert (table.class_names, len(table.labels)) == (("EU", "NA", "None"), 30)


@pytest.mark.parametrize("gap", ["NA", "-", "N/A", "null", "None", "#N/A"])
@pytest.mark.parametrize("pair", [("0", "1"), ("No", "Yes"), ("ja", "nein"), ("false", "true")])
def test_beside_numbers_or_answers_a_marker_is_no_label(load, pair, gap):
    table = load(labelled([*pair, gap] * 10))
    assert (table.class_names, table.left_out) == (pair, ("10 rows without a label",))


@pytest.mark.parametrize(
    "gap",
    [
        "NA",
        "-",
        "Null",
        "N.A.",
        "#NV",
        "(null)",
        "-999",
        "b'?'",
        "b''",
        "# checked",
        "N/D",
        "(Leer)",
        "missing",
        "Err:502",
        "#N/A N/A",
        ".a",
    ],
)
def test_beside_other_words_a_flag_says_what_a_marker_is(load, gap):
    frame = labelled(["cat", "dog", gap] * 10)
    with pytest.raises(
        InputError, match=f"{re.escape(repr(gap))} in row 4 may be a class.*--missing="
    ):
        load(frame)
    assert load(frame, missing=(gap,)).class_names == ("cat", "dog")
    assert load(frame, categorical=("churn",)).shape.n_classes == 3


@pytest.mark.parametrize(
    "labels",
    [
        ("+", "-", "0"),
        ("-", "x"),
        ("A", "A+", "A-"),
        ("Mild", "None", "Severe"),
        ("A", "C", "C#", "F", "N", "T", "Y"),
    ],
)
def test_markers_that_the_others_show_to_be_classes(load, labels):
    assert load(labelled(labels * 10)).class_names == labels


def test_a_word_for_no_answer_beside_numbered_classes_is_refused(load):
    with pytest.raises(InputError, match="'unknown' in row 5 may be a class"):
        load(labelled(["0", "1", "2", "unknown"] * 10))


def test_letter_case_makes_no_class_and_no_category(load):
    clean = pd.DataFrame({"x": ["New York", "Rome", "Rome"] * 10, "churn": ["yes", "no"] * 15})
    typed = clean.copy()
    typed.loc[0], typed.loc[1] = ["NEW  YORK", "YES"], ["rome", "No"]
    assert load(typed).fingerprint() == load(clean).fingerprint()
    assert load(typed, categorical=("churn",)).shape.n_classes == 4


@pytest.mark.parametrize(
    "labels",
    [
        ("a", "A", "b"),
        ("yes", "Y", "no"),
        ("ja", "j", "nein"),
        ("1", "yes", "0"),
        ("T", "TRUE", "F"),
        ("T", "TRUE", "maybe"),
        ("01", "1", "2"),
        ("1.10", "1.1", "x"),
        ("١", "1", "2"),  # noqa: RUF001
        ("b'cat'", "cat", "dog"),
        (">50K", ">50K.", "<=50K"),
        ("sí", "si", "no"),
        ("no", "no # check", "yes"),
        ("4", "4#check", "5"),
        ("a b", "a_b", "c"),
    ],
)
def test_labels_that_may_be_one_class_are_refused(load, labels):
    with pytest.raises(InputError, match=r"one class or two.*--categorical churn"):
        load(labelled(labels * 10))


def test_many_numbered_classes_are_no_regression(load):
    assert load(labelled(np.arange(1000) % 100)).shape.n_classes == 100
    assert load(labelled(18 + np.arange(1000) % 60), categorical=("churn",)).shape.n_classes == 60


def test_the_command_takes_the_flag_that_its_refusal_names(cli):
    labelled(["cat", "dog", "-"] * 10).to_csv("t.csv", index=False)
    command = ["datasets", "--data=t.csv", "--target=churn"]
    flag = re.search(r"--missing=\S+(?=,)", cli(*command).stderr)[0]
    assert "2 classes: 'cat', 'dog'" in cli(*command, flag).stdout
