"""The paper's claims as a table: a row for each claim, and a column for each model."""

from dataclasses import dataclass, replace

from rtc_bench.analysis.claims import CLAIMS, Claim, Mark
from rtc_bench.analysis.evidence import Evidence
from rtc_bench.report.tables.columns import (
    by_model,
    case_label,
    count_text,
    mark_text,
    p_text,
    typical_text,
)


@dataclass(frozen=True)
class Judgement:
    mark: Mark
    words: str
    estimate: str
    test: str


@dataclass(frozen=True)
class ClaimTable:
    caption: str
    cases: list[str]
    # By claim and case. A claim that the results cannot judge has no row.
    rows: dict[Claim, dict[str, Judgement]]


def claim_tables(evidence: Evidence) -> dict[str, ClaimTable]:
    """By setting."""
    tables = {}
    for setting, scores in evidence.scores.groupby("setting"):
        part = replace(evidence, scores=scores) if setting == "default" else Evidence(scores)
        rows = {
            claim: {
                case_label(row): Judgement(
                    row.mark,
                    mark_text(row),
                    typical_text(row),
                    f"{count_text(row)}; p: {p_text(row.p) or 'not computed'}",
                )
                for row in by_model(judged).itertuples()
            }
            for claim in CLAIMS
            if evidence.notes["suite"] in claim.suites and len(judged := claim.judge(part))
        }
        cases = list(dict.fromkeys(case for row in rows.values() for case in row))
        tables[setting] = ClaimTable(f"The paper's claims, for {setting} models", cases, rows)
    return tables
