"""A stopping criterion as a torchmetrics metric."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from rtc_bench.calibration.criteria import DEFAULT_CRITERION
from rtc_bench.calibration.inputs import squeeze_column
from rtc_bench.calibration.stopper import Stopper
from rtc_bench.errors import InputError
from rtc_bench.integrations.base import weights_or_none

_IGNORED_LABEL = -100


class RefinementMetric(Metric):
    """The criterion of all rows that `update` has seen, in all processes. Lower is better.

    Args:
        n_rows: the size of the dataset. With it, the examples that a `DistributedSampler` repeats
            to even its shards count once, if all examples give the same number of rows.
    """

    higher_is_better = is_differentiable = full_state_update = False

    def __init__(
        self,
        criterion: str | Callable[..., Any] = DEFAULT_CRITERION,
        n_rows: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        Stopper(criterion=criterion)  # Refuses an unknown name now, not after an epoch.
        self.criterion, self.n_rows = criterion, n_rows
        for name in ("logits", "labels", "weights", "ranks"):
            self.add_state(name, [], dist_reduce_fx="cat")
        self.add_state("n_seen", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, logits: torch.Tensor, labels: torch.Tensor, sample_weight: Any = None) -> None:
        """Add a batch of logits (n, K) or (n, tokens, K), or of binary margins (n,) or (n, 1).

        Labels of −100 are ignored, and a token has its example's weight.
        """
        logits = logits.detach()
        weights = torch.ones(len(logits)) if sample_weight is None else sample_weight
        weights = torch.as_tensor(weights).to(logits.device, torch.float32, copy=True)
        if logits.ndim == 3 and logits.shape[:-1] == labels.shape:
            weights = weights.repeat_interleave(labels.shape[1]) if weights.ndim == 1 else weights
            logits, labels, weights = logits.flatten(0, 1), labels.flatten(), weights.flatten()
        rank = torch.distributed.get_rank(self.process_group) if _is_distributed() else 0
        self.logits.append(squeeze_column(logits).clone())
        self.labels.append(squeeze_column(labels).clone())
        self.weights.append(weights)
        self.ranks.append(torch.full((len(logits),), rank, device=logits.device))
        self.n_seen += len(logits)

    def forward(self, *args: Any, **kwargs: Any) -> None:
        """The same as `update`: a temperature fitted to one batch would mean nothing."""
        self.update(*args, **kwargs)

    def compute(self) -> torch.Tensor:
        stopper, (logits, labels, weights) = Stopper(None, self.criterion, "none"), self.rows()
        if logits.isnan().any():  # A training that diverges must not end in its metric.
            return torch.tensor(math.nan, device=self.device)
        stopper.update(logits, labels, sample_weight=weights)
        return torch.tensor(stopper.history[0], device=self.device)

    def rows(self) -> tuple[torch.Tensor, torch.Tensor, np.ndarray | None]:
        """Logits, labels and weights in the sampler's order; within `sync_context`, everyone's."""
        if not self.n_seen:
            raise InputError("RefinementMetric has no rows. Call `update` with each batch.")
        parts = [dim_zero_cat(state).cpu() for state in (self.logits, self.labels, self.weights)]
        if len(lengths := {len(part) for part in parts}) > 1:
            raise InputError(f"logits, labels and weights differ in length: {sorted(lengths)}.")
        order = _in_dataset_order(dim_zero_cat(self.ranks).cpu(), self.n_rows)
        if parts[1].ndim == 1:
            order = order[parts[1][order] != _IGNORED_LABEL]
        logits, labels, weights = (part[order] for part in parts)
        return logits, labels, weights_or_none(weights)


def _is_distributed() -> bool:
    return torch.distributed.is_available() and torch.distributed.is_initialized()


def _in_dataset_order(ranks: torch.Tensor, n_examples: int | None) -> torch.Tensor:
    """The rows to score. A sampler deals examples to the processes in turn, repeats last."""
    by_rank, counts = ranks.argsort(stable=True), ranks.bincount()
    n_turns = math.ceil((n_examples or 0) / len(counts))
    if not n_turns or (counts != counts[0]).any() or counts[0] % n_turns:
        return by_rank
    by_example = by_rank.reshape(len(counts), n_turns, -1).transpose(0, 1).flatten(0, 1)
    return by_example[:n_examples].flatten()
