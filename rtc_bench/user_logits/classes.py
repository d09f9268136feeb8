"""Which class each column of scores stands for, going by the names of the columns and labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rtc_bench.data.reading.categories import NO, YES, Categories
from rtc_bench.data.reading.text import listed, name_key, quoted
from rtc_bench.errors import InputError
from rtc_bench.wording import counted

REMEDY = "Name each column after its class, as in logit_cat, and pass others to --weight or --drop."

# How columns may be named when the labels are a no and a yes.
_ANSWERS = (("0", "1"), ("no", "yes"), ("false", "true"), ("neg", "pos"), ("negative", "positive"))


@dataclass(frozen=True)
class Classes:
    # One column for each class, or the score of the second class against the first.
    columns: tuple[str, ...]
    names: tuple[str, ...]
    # For each of the target's categories, the index of its class.
    indices: np.ndarray
    # Whether only their order ties the columns to the classes.
    by_position: bool = False

    @property
    def absent(self) -> list[int]:
        """The columns whose class no row has."""
        n_columns = len(self.columns)
        return sorted(set(range(n_columns)) - set(self.indices)) if n_columns > 1 else []

    def describe(self) -> Iterator[str]:
        """Whatever the names alone do not show."""
        if len(self.columns) == 1:
            yield f"High values of {quoted(self.columns[0])} mean {quoted(self.names[1])}."
        if self.by_position:
            pairs = zip(self.columns[:3], self.names, strict=False)
            shown = ", ".join(f"{quoted(column)} is {quoted(label)}" for column, label in pairs)
            yield f"Paired the columns with the classes in order: {shown}."
        if self.absent:
            yield f"No row has the class of {listed([self.columns[k] for k in self.absent])}."


def match_classes(labels: Categories, columns: Sequence[str], positive: str | None) -> Classes:
    if len(columns) == 1:
        return _one_score(labels, columns[0], positive)
    for spelled, names in _spellings(labels.names, columns):
        label_of = dict(zip(spelled, labels.names, strict=True))
        column_of = dict(zip(names, columns, strict=True))
        are_distinct = (len(label_of), len(column_of)) == (len(spelled), len(names))
        if are_distinct and "" not in label_of and (classes := _by_name(label_of, column_of)):
            return classes
    return _by_position(labels, in_order(columns))


def words_of(name: str) -> str:
    """The words and numbers in a name: "p not spam 2" for pNotSpam_2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", name_key(spaced)))


def in_order(columns: Sequence[str]) -> tuple[str, ...]:
    """Numbered names by their numbers, and others as they stand."""
    if not are_numbered(columns):
        return tuple(columns)
    return tuple(sorted(columns, key=lambda name: list(map(int, re.findall(r"\d+", name)))))


def are_numbered(names: Sequence[str]) -> bool:
    return len({re.sub(r"\d+", "0", name) for name in names}) == 1


def _spellings(
    labels: Sequence[str], columns: Sequence[str]
) -> Iterator[tuple[Sequence, Sequence]]:
    """The labels as columns may spell them, beside the columns' names in the same style."""
    keys, words = list(map(name_key, labels)), list(map(words_of, columns))
    yield labels, columns
    yield keys, list(map(name_key, columns))
    if all(re.search(r"[^\W\d]", label) for label in labels):
        yield list(map(words_of, labels)), words
        if len(labels) > 1 and are_numbered(labels):
            yield [str(int(re.findall(r"\d+", label)[-1])) for label in labels], columns
    if (yes := _index_of_yes(labels)) is not None:
        yield from ((pair if yes else pair[::-1], words) for pair in _ANSWERS)


def _index_of_yes(labels: Sequence[str]) -> int | None:
    """If the labels are a no and a yes."""
    keys = [name_key(label) for label in labels]
    is_question = len(keys) == 2 and set(keys) & YES and set(keys) & {*NO, "-1"}
    return int(keys[1] in YES) if is_question else None


def _by_name(label_of: dict[str, str], column_of: dict[str, str]) -> Classes | None:
    """Columns named as the labels are, with the same text around each: cat, p_cat, logit[0]."""
    number = r"-?\d+(?:\.\d+)?"
    middle = number if all(re.fullmatch(number, label) for label in label_of) else ".+"
    # The 1 in z10 is not the label 1.
    first = re.compile(rf"(?<!\d){re.escape(next(iter(label_of)))}(?!\d)")
    around = {(n[: hit.start()], n[hit.end() :]) for n in column_of for hit in first.finditer(n)}
    found = []
    for before, after in sorted(around):
        series = re.compile(f"{re.escape(before)}({middle}){re.escape(after)}")
        members = {hit[1]: column_of[n] for n in column_of if (hit := series.fullmatch(n))}
        if len(members) > 1 and label_of.keys() <= members.keys():
            names = tuple(label_of.get(member, member) for member in members)
            indices = np.array([[*members].index(label) for label in label_of])
            found.append(Classes(tuple(members.values()), names, indices))
    if len(found) > 1:
        one, other = (listed(classes.columns, 3) for classes in found[:2])
        raise InputError(f"both {one} and {other} fit the classes. Leave one set out with --drop.")
    return found[0] if found else None


def _one_score(labels: Categories, column: str, positive: str | None) -> Classes:
    names, indices = labels.names, np.arange(2)
    if labels.numbers is not None and np.isin(labels.numbers, (0, 1)).all():
        names, indices = ("0", "1"), labels.numbers.astype(int)
    if len(names) != 2:
        raise InputError(
            f"{quoted(column)} is the only column of numbers, which is a binary margin, but the "
            f"target has {counted(len(names), 'label')}: {listed(names)}. Give two labels, or a "
            "column for each class. --missing names a text that is no label."
        )
    if positive and labels.numbers is not None:
        positive = re.sub(r"[.,]0$", "", positive)  # As the labels were.
    high = _named_class(column if positive is None else positive, names)
    if positive is not None and (high is None or name_key(names[high]) != name_key(positive)):
        raise InputError(f"--positive {quoted(positive)} is neither of {listed(names)}.")
    if high is None:
        raise InputError(
            f"the name {quoted(column)} does not say whether a high value means {quoted(names[0])} "
            f"or {quoted(names[1])}. Add --positive with that label."
        )
    return Classes((column,), (names[1 - high], names[high]), (indices == high).astype(int))


def _named_class(name: str, labels: Sequence[str]) -> int | None:
    """The one of two labels that a name holds as a word, or else the one that means yes."""
    name, *labels = (one.replace(" ", "_") for one in (name, *labels))
    for pair, (spelled,) in _spellings(labels, [name]):
        # The longer label wins, as p_not_spam holds both spam and not_spam.
        first, second = (
            len(one) if re.search(rf"(?<![^\W_]){re.escape(one)}(?![^\W_])", spelled) else 0
            for one in pair
        )
        if first != second:
            return int(second > first)
    return _index_of_yes(labels)


def _by_position(labels: Categories, columns: tuple[str, ...]) -> Classes:
    indices = np.arange(len(columns))
    if labels.numbers is not None and np.isin(labels.numbers, indices).all():
        return Classes(columns, tuple(map(str, indices)), labels.numbers.astype(int), True)
    if len(labels.names) != len(columns):
        raise InputError(
            f"the target has {counted(len(labels.names), 'label')} ({listed(labels.names)}), "
            f"which do not fit the {len(columns):,} columns of scores ({listed(columns)}). "
            f"{REMEDY} --missing names a text that is no label."
        )
    if labels.numbers is None:
        keys = {words_of(label): index for index, label in enumerate(labels.names)}
        named = ((k, word) for k, name in enumerate(columns) for word in words_of(name).split())
        if in_order(labels.names) != labels.names or any(keys.get(w, k) != k for k, w in named):
            raise InputError(
                f"{listed(columns)} and {listed(labels.names)} can be paired in two ways. {REMEDY}"
            )
    return Classes(columns, labels.names, indices, True)
