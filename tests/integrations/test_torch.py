import io
import pickle

import numpy as np
import plain
import pytest
import torch
from adapters import RELEASED, released
from torch import nn

from rtc_bench import CalibratedModule, Stopper
from rtc_bench.errors import InputError


@pytest.mark.filterwarnings("ignore:.*(torch.jit|trace)")
@pytest.mark.parametrize(("n_outputs", "calibrator"), [(1, "auto"), (3, "auto"), (1, "ts")])
def test_it_calibrates_the_mean_logits_of_the_kept_states(n_outputs, calibrator):
    torch.manual_seed(0)
    features = torch.randn(200, 4)
    labels = (features[:, 0] + torch.randn(200) > 0).long()
    model = nn.Sequential(nn.BatchNorm1d(4), nn.Dropout(), nn.Linear(4, n_outputs))
    optimiser, stopper, seen = (
        torch.optim.SGD(model.parameters(), 1),
        Stopper(calibrator=calibrator, keep=3),
        [],
    )

    def columns(output):
        return nn.functional.pad(output, (1, 0)) if n_outputs == 1 else output

    for _ in range(8):
        optimiser.zero_grad()
        nn.functional.cross_entropy(columns(model.train()(features)), labels).backward()
        optimiser.step()
        seen.append(model.eval()(features).detach())
        stopper.update(seen[-1].squeeze(), labels, model.state_dict())

    file = io.BytesIO()
    torch.save(CalibratedModule(model.train(), stopper), file)
    module = torch.load(io.BytesIO(file.getvalue()), weights_only=False).train()
    mean = columns(sum(seen[step] for step in np.argsort(stopper.history)[:3]) / 3)
    fit = plain.auto if calibrator == "auto" else plain.calibrated
    expected = fit(mean.numpy(), labels.numpy(), mean.numpy())
    np.testing.assert_allclose(module(features).numpy(), expected, atol=1e-5)
    assert torch.equal(model.eval()(features), seen[-1])
    if calibrator == "auto":
        traced = torch.jit.trace(module, -features[:5])
        np.testing.assert_allclose(traced(features).detach().numpy(), expected, atol=1e-5)
    else:
        with pytest.raises(InputError, match="can be traced"):
            torch.jit.trace(module, features)


def test_what_the_last_release_pickled_predicts_the_same_and_goes_on():
    old, (rows, expected) = (
        pickle.loads((RELEASED / "torch.pickle").read_bytes()),
        released("torch"),
    )
    stopper, rows = old["stopper"], torch.tensor(rows)
    assert old["module"](rows).numpy() == expected
    assert CalibratedModule(nn.Linear(4, 3), stopper)(rows).numpy() == expected
    val_labels = list(map(int, "0110001111220010211220101011111101002112"))
    assert not stopper.update(stopper.best_logits, val_labels)
    assert stopper.history[-1] == min(stopper.history)


def test_a_stopper_without_states_is_refused():
    stopper = Stopper()
    stopper.update([-1, 3, 2], [0, 1, 0])
    with pytest.raises(InputError, match=r"model\.state_dict"):
        CalibratedModule(nn.Linear(1, 1), stopper)
