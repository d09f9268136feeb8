from sweeps import dry_sweep, planned_runs


def test_the_quick_preset_is_a_real_experiment():
    runs = planned_runs()
    data = {run.data for run in runs}
    assert len(data) >= 8
    assert sum(one.shape.n_rows >= 10_000 for one in data) >= 4
    assert {run.model.name for run in runs} == {"xgboost", "mlp", "realmlp"}
    assert ({run.split for run in runs}, min(run.n_steps for run in runs)) == ({0, 1}, 64)


def test_the_paper_preset_is_the_papers_protocol():
    (experiment,) = dry_sweep(preset="paper").experiments
    assert (len(experiment.sources), experiment.max_rows) == (169, 100_000)
    runs = planned_runs(preset="paper", datasets="cmc")
    assert len({run.key for run in runs}) == 5 * 3 * 31
    steps = {(run.model.name, run.config_number > 0): run.n_steps for run in runs}
    assert (steps.pop(("xgboost", False)), steps.pop(("xgboost", True))) == (100, 1000)
    assert set(steps.values()) == {256}
