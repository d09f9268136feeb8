"""The figures that the report shows unfolded, each with a sentence on what to see."""

from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

from rtc_bench.report.html.pictures import Picture

# By the pattern of a figure's name.
_STOPS = {
    "training-curve-*": "Where the two dots lie apart, the plain loss stops at another step than "
    "the one that separates the classes best.",
    "boxplot-default": "Boxes below the dashed line beat stopping on logloss, with untuned models.",
    "boxplot-tuned": "Here each criterion chooses the hyperparameters as well as the step.",
    "boxplot": "The same comparison for image networks, with a dot for each seed.",
    "validation-size-*": "Each dot is another table, so this does not show what more rows would "
    "do for one. Light dots are nearly separable tables, whose tiny losses give large ratios.",
    "validation-subsamples": "This shows how many validation rows are needed, since only their "
    "number changes along a line. Where the band is above 0, they are too few for TS-refinement.",
    "procedures-*": "Averaging ten checkpoints costs ten models at prediction time, so compare it "
    "with its control, Logloss top 10, as well as with 0.",
    "criteria-*": "Every stopping rule by four test scores: see whether a gain in logloss carries "
    "over to error and AUROC.",
    "stopping-times-*": "A higher box means that the criterion trains for longer.",
    "curves-*": "In a model that can be solved, calibration error and refinement error are lowest "
    "at different penalties, and real fits follow the solution.",
    "temperature-scaling": "A good implementation is far left, on the line of bisection's loss.",
}


def tour(
    candidates: Sequence[Picture], shown: Collection[Picture]
) -> Iterator[tuple[Picture, str]]:
    """At each stop, the first of `candidates` that fits, unless that one is already `shown`."""
    for pattern, sentence in _STOPS.items():
        picture = next((one for one in candidates if fnmatchcase(one.stem, pattern)), None)
        if picture and picture not in shown:
            yield picture, sentence
