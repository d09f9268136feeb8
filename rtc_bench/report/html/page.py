"""Gathers the report's parts, and fills in its template."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import jinja2

import rtc_bench
from rtc_bench.analysis.claims import CLAIMS
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.analysis.leading import by_weight, main_setting
from rtc_bench.report.advice import is_of_one_table, what_to_do
from rtc_bench.report.figures import style
from rtc_bench.report.figures.calibrator_timings import calibrator_figures
from rtc_bench.report.figures.captions import source_note
from rtc_bench.report.figures.experiment import CurveChoice, experiment_figures
from rtc_bench.report.figures.studies import study_figures
from rtc_bench.report.figures.theory import theory_figures
from rtc_bench.report.html import experiment_tables
from rtc_bench.report.html.claims import ClaimTable, claim_tables
from rtc_bench.report.html.pictures import Picture, embed
from rtc_bench.report.html.tour import tour
from rtc_bench.report.opening import opening
from rtc_bench.report.overview import main_comparisons
from rtc_bench.report.sentences import answers, caveats
from rtc_bench.report.tables.columns import TextTable
from rtc_bench.report.tables.comparisons import LEGEND, full_tables, served_tables
from rtc_bench.store.provenance import Provenance
from rtc_bench.store.results import Results
from rtc_bench.store.tables import CALIBRATORS, THEORY_HEATMAP


@dataclass(frozen=True)
class Section:
    """All that the report shows of one experiment."""

    evidence: Evidence
    setting: str
    source: str
    answers: list[str]
    advice: str
    caveats: list[str]
    verdict_tables: list[TextTable]
    claims: dict[str, ClaimTable]
    pictures: list[Picture]
    datasets: TextTable
    tables: list[TextTable]


def render(results: Results) -> str:
    scored = by_weight(Evidence.of(one).labelled() for one in results if len(one.scores))
    with style.paper_style():
        sections = [_section(one) for one in scored]
        theory, calibrators = embed(theory_figures(results)), embed(_calibrator_figures(results))
    main = _main_picture(sections[0]) if sections else None
    # The run of Figure 1 has the training curve to show.
    cosine = [one for one in sections if "schedule" in one.evidence.notes["protocol"]]
    curves = [p for one in cosine for p in one.pictures if p.stem.startswith("training-curve")]
    candidates = [*curves, *chain(*(one.pictures for one in sections)), *theory, *calibrators]
    toured = dict(tour(candidates, [main] if main else []))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        opening=opening(scored, results.served),
        served=list(served_tables(results.served)),
        sections=sections,
        main=main,
        toured=toured,
        shown=[main, *toured],
        claims=CLAIMS,
        legend=LEGEND,
        others={"Theory": theory, "Implementations of temperature scaling": calibrators},
        experiments=results.about,
        origins=list(_origins(results)),
        version=rtc_bench.__version__,
    )


def _main_picture(section: Section) -> Picture | None:
    stems = ("boxplot", f"boxplot-{section.setting}")
    return next((one for one in section.pictures if one.stem in stems), None)


def _section(evidence: Evidence) -> Section:
    scores, judged = evidence.scores, evidence.above_chance()
    main = main_comparisons(evidence)
    figures = experiment_figures(evidence, CurveChoice(), joined=True)
    return Section(
        evidence,
        main_setting(evidence),
        source_note(evidence, scores),
        list(answers(main, evidence.question)),
        "\n".join(what_to_do(evidence)) if is_of_one_table(evidence) else "",
        list(caveats(evidence)),
        list(full_tables("Test logloss against Logloss+TS", main)),
        claim_tables(judged),
        embed(chain(figures, study_figures(evidence))),
        experiment_tables.dataset_table(scores),
        [
            *experiment_tables.procedure_tables(scores),
            *experiment_tables.bound_tables(scores),
            *experiment_tables.study_tables(judged),
        ],
    )


def _calibrator_figures(results: Results) -> style.Named:
    stored = results.table(CALIBRATORS)
    for preset in sorted(stored.notes, key=lambda name: -len(stored.rows_of(name))):
        yield from calibrator_figures(
            preset, stored.rows_of(preset), stored.notes[preset]["planned"]
        )


def _origins(results: Results) -> Iterator[tuple[str, Provenance]]:
    """The name of each experiment or study, with each set-up that made some of it."""
    for name, notes in results.about.items():
        yield from ((name, origin) for origin in notes["provenance"])
    for name, notes in results.table(THEORY_HEATMAP).notes.items():
        yield from ((f"theory, {name}", origin) for origin in notes["provenance"])
    for preset, notes in results.table(CALIBRATORS).notes.items():
        yield from ((f"calibrators, {preset}", origin) for origin in notes["provenance"])
