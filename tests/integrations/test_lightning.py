import subprocess
import sys

import numpy as np
import plain
import pytest
import torch
from adapters import ROOT, WEIGHTS, as_columns, recompute, run_example, served, table
from scipy.special import softmax
from sklearn.metrics import log_loss
from torch.nn.functional import cross_entropy, pad
from torch.utils.data import DataLoader, TensorDataset

import rtc_bench
from rtc_bench.errors import InputError

lightning = pytest.importorskip("lightning")
LightningStopper = rtc_bench.LightningStopper
callbacks = lightning.pytorch.callbacks
ModelCheckpoint = callbacks.ModelCheckpoint
pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(many workers|LeafSpec|exists and is not empty|without a model)"
)


class Net(lightning.LightningModule):
    """Overfits within a few epochs, and notes its logits for all held-out rows after each."""

    def __init__(self, n_outputs=2, bias=True):
        super().__init__()
        torch.manual_seed(0)
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(20, 64), torch.nn.ReLU(), torch.nn.Linear(64, n_outputs, bias)
        )
        self.x_val, self.steps = torch.tensor(table(max(n_outputs, 2))[2]).float(), []
        self.n_validated = 0

    def logits(self):
        return self.layers(self.x_val).detach().float().numpy()

    def probabilities(self):
        return softmax(as_columns(self.logits()), axis=1)

    def training_step(self, batch, index):
        logits = self.layers(batch[0])
        return cross_entropy(pad(logits, (int(logits.shape[1] == 1), 0)), batch[1])

    def validation_step(self, batch, index, dataloader_idx=0):
        names = "logits", "labels", "sample_weight"
        self.log("val_loss", -1.0 * self.current_epoch, add_dataloader_idx=True)
        self.n_validated += len(batch[0])
        return dict(zip(names, [self.layers(batch[0]), *batch[1:]], strict=False))

    def on_validation_batch_start(self, batch, index, dataloader_idx=0):
        if self.trainer.validating and index == dataloader_idx == 0:
            self.steps.append(self.logits())

    def test_step(self, batch, index):
        self.log("loss", cross_entropy(self.layers(batch[0]), batch[1]))

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=0.03)


def loaders(n_classes=2, weights=None, n_held_out=200):
    x, y, x_val, y_val = map(torch.tensor, table(n_classes))
    val = [x_val.float(), y_val, *([] if weights is None else [torch.tensor(weights)])]
    val = TensorDataset(*(part[:n_held_out] for part in val))
    return DataLoader(TensorDataset(x.float(), y), 100), DataLoader(val, 64)


def trainer(n_epochs, *given, **more):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    return lightning.Trainer(
        max_epochs=n_epochs, callbacks=[*given], accelerator="cpu", **quiet | more
    )


@pytest.mark.parametrize(("n_outputs", "weights"), [(1, None), (2, WEIGHTS), (3, None)])
def test_the_module_and_its_best_checkpoint_are_the_best_epoch_calibrated(n_outputs, weights):
    n_classes, model, stopper = max(n_outputs, 2), Net(n_outputs), LightningStopper(3)
    saver = ModelCheckpoint(monitor="val_criterion", save_weights_only=n_outputs == 3)
    fitted, (train, val) = trainer(50, stopper, saver), loaders(n_classes, weights)
    fitted.fit(model, train, [val, train])
    history, expected = recompute(model.steps, table(n_classes)[3], weights)
    assert stopper.history == pytest.approx(history, abs=1e-5)
    assert stopper.best_step == np.argmin(history) + 1 == len(history) - 3
    assert model.probabilities() == pytest.approx(expected, abs=1e-4)
    assert stopper.calibrator.predict_proba(model.logits()) == pytest.approx(expected, abs=1e-4)
    assert model.n_validated == 128 + 200 + 500 * len(history)  # Ours left no trace.

    fitted.save_checkpoint("end.ckpt")
    fitted.save_checkpoint("weights.ckpt", weights_only=True)
    for path in "end.ckpt", "weights.ckpt", saver.best_model_path:
        loaded = Net.load_from_checkpoint(path, n_outputs=n_outputs)
        calibrator = LightningStopper.calibrator_of(torch.load(path))
        assert loaded.probabilities() == pytest.approx(expected, abs=1e-4)
        assert calibrator.predict_proba(loaded.logits()) == pytest.approx(expected, abs=1e-4)
    fitted.validate(model, train, ckpt_path="best", verbose=False)
    assert stopper.history == pytest.approx(history, abs=1e-5)


def test_checkpoints_and_pickled_layers_are_served_without_this_package():
    cases = []
    for n_classes, weights in (2, None), (2, WEIGHTS), (3, None), (3, WEIGHTS):
        model, saver = Net(n_classes), ModelCheckpoint(f"{len(cases)}")
        trainer(4, LightningStopper(), saver).fit(model, *loaders(n_classes, weights))
        expected = recompute(model.steps, table(n_classes)[3], weights)[1]
        blank = Net(n_classes).layers
        cases.append((saver.best_model_path, blank, model.layers, model.x_val, expected))
    code = """
        import torch
        found = []
        for path, blank, unpickled, x, _ in cases:
            blank.load_state_dict({k[7:]: v for k, v in torch.load(path)["state_dict"].items()})
            found.append([one(x).softmax(1).detach().numpy() for one in (blank, unpickled)])
    """
    for (*_, expected), both in zip(cases, served(code, cases=cases), strict=True):
        assert np.array(both) == pytest.approx(np.array([expected] * 2), abs=1e-4)


@pytest.mark.parametrize("monitor", [None, "val_loss"])
def test_the_trainer_tests_the_finished_model_and_keeps_its_other_checkpoint(monitor):
    model, saver, (train, val) = Net(), ModelCheckpoint(monitor=monitor), loaders()
    fitted = trainer(8, LightningStopper(), saver)
    fitted.fit(model, train, val)
    expected, labels = recompute(model.steps, table()[3])[1], table()[3]
    (scores,) = fitted.test(dataloaders=val, verbose=False)
    assert scores["loss"] == pytest.approx(log_loss(labels, expected), abs=1e-4)

    fitted.test(
        dataloaders=val, ckpt_path=saver.best_model_path.replace("-best.", "."), verbose=False
    )
    assert (model.logits() == model.steps[-1]).all()
    fitted.save_checkpoint("last.ckpt")
    with pytest.raises(InputError, match="holds no calibrator"):
        LightningStopper.calibrator_of(torch.load("last.ckpt"))


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("averaging", ["EMAWeightAveraging", "StochasticWeightAveraging"])
def test_weight_averaging_does_not_replace_the_weights_that_were_validated(averaging, is_first):
    options = {"decay": 0.7} if "EMA" in averaging else {"swa_lrs": 0.03, "swa_epoch_start": 2}
    both, model = [LightningStopper(), getattr(callbacks, averaging)(**options)], Net()
    fitted = trainer(8, *(both if is_first else reversed(both)))
    fitted.fit(model, *loaders())
    fitted.save_checkpoint("end.ckpt")
    history, expected = recompute(model.steps, table()[3])
    assert both[0].history == pytest.approx(history, abs=1e-5)
    for module in model, Net.load_from_checkpoint("end.ckpt"):
        assert module.probabilities() == pytest.approx(expected, abs=1e-4)


def test_patience_that_ran_out_before_min_epochs_is_forgotten_once_the_model_improves():
    values = iter([1, 2, 3, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 1, 1])
    stopper = LightningStopper(2, lambda logits, labels: next(values))
    trainer(50, stopper, min_epochs=7).fit(Net(), *loaders())
    assert (stopper.best_step, len(stopper.history)) == (9, 11)


def test_a_training_that_diverges_ends_with_its_best_weights():
    model = Net()
    model.on_train_epoch_start = lambda: (
        model.current_epoch == 2 and torch.nn.init.constant_(model.layers[0].bias, np.nan)
    )
    with pytest.warns(UserWarning, match="step 3 are not finite"):
        trainer(50, LightningStopper(2)).fit(model, *loaders())
    expected = recompute(model.steps[:2], table()[3])[1]
    assert model.probabilities() == pytest.approx(expected, abs=1e-4)


def test_a_head_without_a_bias_is_scored_and_folded_with_a_temperature_alone():
    model, stopper = Net(bias=False), LightningStopper()
    trainer(5, stopper, num_sanity_val_steps=0).fit(model, *loaders(weights=1 + 9.0 * table()[3]))
    history, expected = recompute(model.steps, table()[3], 1 + 9.0 * table()[3], intercept=False)
    assert stopper.history == pytest.approx(history, abs=1e-5)
    assert model.probabilities() == pytest.approx(expected, abs=1e-4)


def test_mixed_precision_folds():
    model, stopper = Net(), LightningStopper()
    trainer(3, stopper, precision="bf16-mixed").fit(model, *loaders())
    assert model.probabilities() == pytest.approx(recompute(model.steps, table()[3])[1], abs=0.01)


def test_what_cannot_be_folded_is_named_before_training_and_can_hold_its_calibrator():
    model = Net()
    model.layers.append(torch.nn.Tanh())
    with pytest.raises(InputError, match="fold=False"):
        (refused := trainer(5, LightningStopper())).fit(model, *loaders())
    assert refused.global_step == 0
    fitted = trainer(5, LightningStopper(fold=False))
    fitted.fit(model, *loaders())
    fitted.save_checkpoint("end.ckpt", weights_only=True)
    found = LightningStopper.calibrator_of(torch.load("end.ckpt")).predict_proba(model.logits())
    assert found == pytest.approx(recompute(model.steps, table()[3])[1], abs=1e-4)


def test_a_resumed_training_remembers_a_best_epoch_before_the_break():
    whole, resumed, saver = LightningStopper(), LightningStopper(), ModelCheckpoint(save_last=True)
    trainer(10, whole).fit(first := Net(), *loaders())
    trainer(8, LightningStopper(), saver).fit(Net(), *loaders())
    trainer(10, resumed).fit(second := Net(), *loaders(), ckpt_path=saver.last_model_path)
    assert (resumed.history, resumed.folded.beta) == (whole.history, whole.folded.beta)
    assert resumed.best_step < 8
    assert (first.logits() == second.logits()).all()


@pytest.mark.parametrize("n_epochs", [8, 9])
def test_a_resumed_training_whose_best_weights_are_not_the_scored_ones_is_refused(n_epochs):
    saver = ModelCheckpoint(save_last=True)
    trainer(8, LightningStopper(), saver).fit(Net(), *loaders())
    checkpoint = torch.load(saver.last_model_path)
    checkpoint["callbacks"]["LightningStopper"]["best_state"] = checkpoint["state_dict"]
    torch.save(checkpoint, "changed.ckpt")
    with pytest.raises(InputError, match="does not have the weights that were scored"):
        trainer(n_epochs, LightningStopper()).fit(Net(), *loaders(), ckpt_path="changed.ckpt")


def test_a_fit_that_resumes_after_its_last_epoch_ends_like_the_first():
    saver = ModelCheckpoint(save_last=True)
    trainer(6, LightningStopper(), saver).fit(first := Net(), *loaders())
    trainer(6, LightningStopper()).fit(second := Net(), *loaders(), ckpt_path=saver.last_model_path)
    assert (first.logits() == second.logits()).all()


def test_a_new_stopper_that_loads_the_finished_model_has_nothing_left_to_apply():
    saver, model, stopper = ModelCheckpoint(), Net(), LightningStopper()
    trainer(4, LightningStopper(), saver).fit(Net(), *loaders())
    trainer(4, stopper).test(model, loaders()[1], saver.best_model_path, verbose=False)
    found = stopper.calibrator.predict_proba(model.logits())
    assert found == pytest.approx(model.probabilities(), abs=1e-6)


def test_a_step_may_change_its_batch():
    class Popping(Net):
        def validation_step(self, batch, index):
            return {"labels": batch.pop(), "logits": self.layers(batch[0].mul_(2))}

    trainer(2, stopper := LightningStopper()).fit(Popping(), *loaders())
    assert stopper.folded


def test_a_training_that_began_with_the_papers_method_still_ends_calibrated():
    saver, model, resumed = ModelCheckpoint(save_last=True), Net(), LightningStopper()
    trainer(8, LightningStopper(None, "ts-refinement", "ts"), saver).fit(Net(), *loaders())
    with pytest.warns(UserWarning, match="could not be folded"):
        trainer(9, resumed).fit(model, *loaders(), ckpt_path=saver.last_model_path)
    expected = plain.calibrated(model.logits(), table()[3], model.logits())
    assert resumed.calibrator.predict_proba(model.logits()) == pytest.approx(expected, abs=1e-5)


def fit_in_two_processes():
    model, stopper = Net(3), LightningStopper(2)
    fitted = trainer(50, stopper, devices=2, strategy="ddp_fork")
    model.on_fit_end = lambda: np.savez(
        f"rank-{fitted.global_rank}.npz", model.steps, stopper.history, model.logits()
    )
    fitted.fit(model, *loaders(3, n_held_out=199))


@pytest.mark.skipif(sys.platform != "linux", reason="It forks")
def test_two_processes_count_each_row_once_and_stop_together(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    # From a new process: on a machine with a GPU, autograd refuses a fork once it has been used.
    paths = [str(ROOT / "tests"), str(ROOT / "tests/integrations")]
    code = f"import sys; sys.path += {paths}; import test_lightning as t; t.fit_in_two_processes()"
    subprocess.run([sys.executable, "-c", code], check=True)
    for rank in 0, 1:
        steps, seen, last = np.load(f"rank-{rank}.npz").values()
        history, expected = recompute(steps[:, :199], table(3)[3][:199])
        assert seen == pytest.approx(history, abs=1e-5)
        assert np.argmin(history) == len(history) - 3
        assert softmax(last[:199], axis=1) == pytest.approx(expected, abs=1e-4)


def test_the_metric_can_be_logged_by_a_module():
    class Logging(Net):
        def validation_step(self, batch, index):
            self.metric.update(self.layers(batch[0]), batch[1])
            self.log("refinement", self.metric)

    model, fitted = Logging(), trainer(2)
    model.metric = rtc_bench.RefinementMetric()
    fitted.fit(model, *loaders())
    expected = recompute([model.logits()], table()[3])[0]
    assert [fitted.callback_metrics["refinement"].item()] == pytest.approx(expected, abs=1e-5)


@pytest.mark.filterwarnings("ignore:You defined a `validation_step`")
def test_misuse_names_its_cause():
    class Silent(Net):
        def validation_step(self, batch, index):
            return None

    class Drifting(Net):
        def validation_step(self, batch, index):
            return {"logits": self.layers(batch[0] + self.current_epoch), "labels": batch[1]}

    for model, data, cause in [
        (Silent(), loaders(), "validation_step to return"),
        (Net(), loaders()[:1], "no validation"),
        (Net(), loaders(weights=-WEIGHTS), "not negative"),
        (Drifting(), loaders(), "does not give the logits that were scored"),
    ]:
        with pytest.raises(InputError, match=cause):
            trainer(1, LightningStopper()).fit(model, *data)
    with pytest.raises(InputError, match="EarlyStopping would end"):
        trainer(1, LightningStopper(3), callbacks.EarlyStopping("val_loss")).fit(Net(), *loaders())


@pytest.mark.filterwarnings("ignore:.*(tensorboardX|logging interval)")
def test_the_example():
    names = run_example("lightning")
    assert log_loss(names["y"][1200:], names["probabilities"]) < 0.5
