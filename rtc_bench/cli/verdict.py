"""The answer that a run ends with."""

from rtc_bench.analysis.comparison import verdict
from rtc_bench.cli.console import print_table, say
from rtc_bench.experiment.tables import Results
from rtc_bench.report.labels import counted, model_label


def print_verdict(results: Results) -> None:
    scores = results.scores
    if scores.empty:
        return
    datasets = counted(scores["dataset"].nunique(), "dataset")
    print(f"\nTest logloss of TS-Ref.+TS against Logloss+TS on {datasets} (below 0 is a win)\n")
    print_table(
        ["Model", "Setting", "Median change", "Wins / ties / losses"],
        [
            [model_label(model), setting, f"{median:+.2f}%", f"{wins} / {ties} / {losses}"]
            for model, setting, median, wins, ties, losses in verdict(scores).itertuples(False)
        ],
        n_text=2,
    )
    print(flush=True)
    compared = scores[scores["criterion"].isin(["logloss", "ts-refinement"])]
    if n_bound := compared.loc[compared["beta_at_bound"], "run"].nunique():
        say(
            f"β hit a bound in {counted(n_bound, 'run')}: the validation logits were separable, "
            "or no better than chance. The column beta_at_bound of scores.parquet marks them."
        )
