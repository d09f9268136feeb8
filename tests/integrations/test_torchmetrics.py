import sys
from pathlib import Path

import numpy as np
import plain
import pytest
import torch
from adapters import as_columns
from plain import auto_refinement
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

import rtc_bench
from rtc_bench.errors import InputError

torchmetrics = pytest.importorskip("torchmetrics")
RefinementMetric = rtc_bench.RefinementMetric
LOGITS, LABELS = plain.noisy_logits(np.random.default_rng(0), 101, 3)
WEIGHTS = np.arange(101) % 4 + 0.5


def score_a_shard(rank):
    store = Path("store").resolve().as_uri()
    torch.distributed.init_process_group("gloo", store, rank=rank, world_size=2)
    rows = TensorDataset(*map(torch.tensor, (LOGITS, LABELS, WEIGHTS)))
    sampled, uneven = RefinementMetric(n_rows=101), RefinementMetric("logloss")
    for logits, labels, _ in DataLoader(rows, 16, sampler=DistributedSampler(rows)):
        sampled.update(logits, labels)
    uneven.update(*(rows[30:] if rank else rows[:30]))
    # 33 examples of three tokens, as they are and flattened.
    tokens = TensorDataset(*(part.unflatten(0, (33, 3)) for part in rows[:99][:2]))
    nested, flat = RefinementMetric(n_rows=33), RefinementMetric(n_rows=33)
    for logits, labels in DataLoader(tokens, 4, sampler=DistributedSampler(tokens)):
        nested.update(logits, labels)
        flat.update(logits.flatten(0, 1), labels.flatten())
    np.save(f"rank-{rank}.npy", [one.compute().item() for one in (sampled, uneven, nested, flat)])
    torch.distributed.destroy_process_group()


@pytest.mark.skipif(sys.platform != "linux", reason="It forks")
def test_two_processes_score_every_row_once(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.start_processes(score_a_shard, nprocs=2, start_method="fork")
    weighted = np.average(plain.row_losses(LOGITS, LABELS), weights=WEIGHTS)
    expected = [
        auto_refinement(LOGITS, LABELS),
        weighted,
        *[auto_refinement(LOGITS[:99], LABELS[:99])] * 2,
    ]
    for rank in 0, 1:
        assert np.load(f"rank-{rank}.npy") == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("columns", [np.s_[:], 0, np.s_[:1]], ids=["three", "margin", "column"])
def test_batches_are_scored_together_and_a_reset_forgets_them(columns):
    logits = LOGITS[:, columns]
    labels = LABELS if logits.size > 101 else (LABELS == 0).astype(int)
    metrics = torchmetrics.MetricCollection({"criterion": RefinementMetric()})
    for n_rows in 101, 40:
        for rows in np.array_split(np.arange(n_rows), 4):
            metrics(torch.tensor(logits[rows], requires_grad=True), torch.tensor(labels[rows]))
        expected = auto_refinement(as_columns(logits[:n_rows]), labels[:n_rows])
        assert metrics.compute()["criterion"].item() == pytest.approx(expected, abs=1e-5)
        metrics.reset()


def test_tokens_have_their_examples_weight_and_minus_100_is_no_label():
    labels, metric = np.where(np.arange(99) % 7, LABELS[:99], -100), RefinementMetric()
    batch = LOGITS[:99].reshape(33, 3, 3), labels.reshape(33, 3), WEIGHTS[:33]
    metric.update(*map(torch.tensor, batch))
    kept, weights = labels >= 0, WEIGHTS[:33].repeat(3)
    expected = auto_refinement(LOGITS[:99][kept], labels[kept], weights[kept])
    assert metric.compute().item() == pytest.approx(expected, abs=1e-5)


@pytest.mark.filterwarnings("ignore:The ``compute`` method")
def test_misuse_names_its_cause():
    with pytest.raises(InputError, match="Unknown criterion"):
        RefinementMetric("refinement")
    with pytest.raises(InputError, match="no rows"):
        RefinementMetric().compute()
    for weights, cause in [
        (-WEIGHTS, "not negative"),
        (np.nan * WEIGHTS, "finite"),
        (0 * WEIGHTS, "all 0"),
        (WEIGHTS[1:], "differ in length"),
    ]:
        metric = RefinementMetric()
        metric.update(torch.tensor(LOGITS), torch.tensor(LABELS), weights)
        with pytest.raises(InputError, match=cause):
            metric.compute()
