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

# Words by which a column's name says what kind of number it holds.
_KINDS = re.compile(r"\b(logit|margin|prob|score|confidence|weight|loss)(?:ability|[sa])?\b")
_SCORE_NAME = re.compile(r"\b(logit|margin|prob|score|pred|out)|^[zp]\b")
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
    for spelled, names in _spellings(labels, columns):
        label_of = dict(zip(spelled, labels.names, strict=True))
        column_of = dict(zip(names, columns, strict=True))
        are_distinct = (len(label_of), len(column_of)) == (len(spelled), len(names))
        if are_distinct and "" not in label_of and (classes := _by_name(label_of, column_of)):
            _refuse_likelier_column(classes, columns)
            return classes
    return _by_position(labels, in_order(columns))


def words_of(name: str) -> str:
    """The words and numbers in a name: "p not spam 2" for pNotSpam_2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", name_key(spaced)))


def are_alike(columns: Sequence[str]) -> bool:
    """Whether the names are of one series: z0, z1 or a, b or neg_logit, pos_logit."""
    words = [words_of(name).split() or [name] for name in columns]
    return (
        are_numbered(columns)
        or all(len(name) == 1 for name in columns)
        or any(len({one[end] for one in words}) == 1 for end in (0, -1))
    )


def say_what_they_are(classes: Classes) -> bool:
    """Whether the columns are named as scores or classes, or after labels that are words."""
    words = words_of(classes.columns[0])
    if are_numbered(classes.columns):
        return bool(_SCORE_NAME.search(words) or re.match(r"\d|class|label", words))
    return not classes.by_position


def in_order(columns: Sequence[str]) -> tuple[str, ...]:
    """Numbered names by their numbers, and others as they stand."""
    if not are_numbered(columns):
        return tuple(columns)
    return tuple(sorted(columns, key=lambda name: list(map(int, re.findall(r"\d+", name)))))


def are_numbered(names: Sequence[str]) -> bool:
    return len({re.sub(r"\d+", "0", name) for name in names}) == 1


def _spellings(
    labels: Categories, columns: Sequence[str]
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """The labels as columns may spell them, beside the columns' names in the same style."""
    words = list(map(words_of, columns))
    yield labels.names, columns
    yield list(map(name_key, labels.names)), list(map(name_key, columns))
    if labels.numbers is None:
        yield list(map(words_of, labels.names)), words
        if len(labels.names) > 1 and are_numbered(labels.names):
            yield [str(int(re.findall(r"\d+", label)[-1])) for label in labels.names], columns
    if (yes := _index_of_yes(labels.names)) is not None:
        for pair in _ANSWERS:
            yield pair if yes else pair[::-1], words


def _index_of_yes(labels: Sequence[str]) -> int | None:
    """If the labels are a no and a yes."""
    keys = [name_key(label) for label in labels]
    if len(keys) == 2 and set(keys) & YES and set(keys) & {*NO, "-1"}:
        return int(keys[1] in YES)
    return None


def _by_name(label_of: dict[str, str], column_of: dict[str, str]) -> Classes | None:
    """Columns named as the labels are, with the same text around each: cat, p_cat, logit[0]."""
    number = r"-?\d+(?:\.\d+)?"
    middle = number if all(re.fullmatch(number, label) for label in label_of) else ".+"
    # The 1 in z10 is not the label 1.
    first = re.compile(rf"(?<!\d){re.escape(next(iter(label_of)))}(?!\d)")
    around = {(n[: hit.start()], n[hit.end() :]) for n in column_of for hit in first.finditer(n)}
    found = []
    for before, after in sorted(around):
        if all(before + label + after in column_of for label in label_of):
            series = re.compile(f"{re.escape(before)}({middle}){re.escape(after)}")
            members = {hit[1]: column_of[n] for n in column_of if (hit := series.fullmatch(n))}
            position = {member: index for index, member in enumerate(members)}
            names = tuple(label_of.get(member, member) for member in members)
            indices = np.array([position[label] for label in label_of])
            if len(members) > 1:
                found.append(Classes(tuple(members.values()), names, indices))
    if len(found) > 1:
        one, other = (listed(classes.columns, 3) for classes in found[:2])
        raise InputError(f"both {one} and {other} fit the classes. Leave one set out with --drop.")
    return found[0] if found else None


def _refuse_likelier_column(classes: Classes, columns: Sequence[str]) -> None:
    """Beside `score`, x0 and x1 may be features whose numbers happen to be those of the labels."""
    named = [name for name in columns if _SCORE_NAME.search(words_of(name))]
    if named and not set(named) & set(classes.columns):
        raise InputError(
            f"both {listed(classes.columns, 3)} and {quoted(named[0])} may hold the scores. "
            "Leave the wrong ones out with --drop."
        )


def _one_score(labels: Categories, column: str, positive: str | None) -> Classes:
    names = labels.names
    if labels.numbers is not None and np.isin(labels.numbers, (0, 1)).all():
        names, indices = ("0", "1"), labels.numbers.astype(int)
    elif len(names) == 2:
        indices = np.arange(2)
    else:
        raise InputError(
            f"{quoted(column)} is the only column of numbers, which is a binary margin, but the "
            f"target has {counted(len(names), 'label')}: {listed(names)}. Give two labels, or a "
            "column for each class. --missing names a text that is no label."
        )
    if positive is not None:
        given = [i for i, name in enumerate(names) if name == positive]
        given = given or [i for i, name in enumerate(names) if name_key(name) == name_key(positive)]
        if len(given) != 1:
            raise InputError(f"--positive {quoted(positive)} is neither of {listed(names)}.")
        high: int | None = given[0]
    else:
        high = _named_class(column, names)
    if high is None:
        raise InputError(
            f"the name {quoted(column)} does not say whether a high value means {quoted(names[0])} "
            f"or {quoted(names[1])}. Add --positive with that label."
        )
    return Classes((column,), (names[1 - high], names[high]), (indices == high).astype(int))


def _named_class(column: str, labels: Sequence[str]) -> int | None:
    """The one of two labels that a column's name holds, or else the one that means yes."""
    words, yes = f" {words_of(column)} ", _index_of_yes(labels)
    spellings = [[words_of(label) for label in labels]]
    if yes is not None:
        spellings += [list(pair if yes else pair[::-1]) for pair in _ANSWERS]
    for pair in spellings:
        # The longer label wins, as p_not_spam holds both spam and not_spam.
        first, second = (len(label) if f" {label} " in words else 0 for label in pair)
        if first != second:
            return int(second > first)
    first, second = (name_key(column).endswith(f"_{name_key(label)}") for label in labels)
    return int(second) if first != second else yes


def _by_position(labels: Categories, columns: tuple[str, ...]) -> Classes:
    kinds = [set(_KINDS.findall(words_of(name))) for name in columns]
    if odd := [name for name, kind in zip(columns, kinds, strict=True) if kind != kinds[0]]:
        raise InputError(
            f"{quoted(columns[0])} and {quoted(odd[0])} are not named like two classes. {REMEDY}"
        )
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
        if in_order(labels.names) != labels.names:
            raise InputError(
                f"the labels {listed(labels.names)} can be sorted in two ways. {REMEDY}"
            )
        keys = {words_of(label): index for index, label in enumerate(labels.names)}
        for position, column in enumerate(columns):
            if any(keys.get(word, position) != position for word in words_of(column).split()):
                raise InputError(
                    f"column {quoted(column)} is named after a class, but not all of "
                    f"{listed(columns)} are named alike after {listed(labels.names)}. {REMEDY}"
                )
    return Classes(columns, labels.names, indices, True)
