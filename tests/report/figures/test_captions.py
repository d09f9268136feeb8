from frames import evidence_of, full_scores

from rtc_bench.report.figures.captions import source_note


def test_only_duplicates_of_the_datasets_shown_are_counted():
    evidence = evidence_of(full_scores(datasets="abc"), data={"a": "1", "b": "1", "c": "2"})
    scores = evidence.scores
    assert source_note(evidence, scores).endswith("2 datasets, not counting 1 duplicate.")
    assert source_note(evidence, scores[scores["dataset"] == "c"]).endswith("preset, 1 dataset.")
