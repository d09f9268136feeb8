import sys

import numpy as np
import pandas as pd
import pytest
import torch
from adapters import recompute, run_example, served
from plain import logloss
from scipy.special import softmax

import rtc_bench
from rtc_bench.errors import InputError

hf = pytest.importorskip("transformers")
TrainerStopper = rtc_bench.TrainerStopper
pytestmark = pytest.mark.filterwarnings("ignore:.*pin_memory")

TOKENS = np.random.default_rng(0).integers(5, 25, (160, 6))
WEIGHTS = np.arange(96) % 4 + 0.5
SIZE = {"vocab_size": 25, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}


def bert(kind, n_classes):
    torch.manual_seed(0)
    return kind(hf.BertConfig(**SIZE, intermediate_size=16, num_labels=n_classes))


def noisy_labels(n_classes):
    """A label for each token: mostly its remainder."""
    rng = np.random.default_rng(1)
    noise = rng.integers(n_classes, size=TOKENS.shape)
    return np.where(rng.random(TOKENS.shape) < 0.3, noise, TOKENS % n_classes)


def trainer(model, labels, compute_metrics=None, **changes):
    """It trains on 64 rows, and holds out the other 96."""
    rows = [
        {"input_ids": x, "labels": y} for x, y in zip(TOKENS.tolist(), labels.tolist(), strict=True)
    ]
    arguments = {
        "eval_strategy": "epoch",
        "num_train_epochs": 30,
        "learning_rate": 0.03,
        "lr_scheduler_type": "constant",
        "per_device_train_batch_size": 32,
        "per_device_eval_batch_size": 40,
        "use_cpu": True,
        "disable_tqdm": True,
    }
    args = hf.TrainingArguments("runs", **arguments | changes)
    return hf.Trainer(model, args, None, rows[:64], rows[64:], compute_metrics=compute_metrics)


@torch.no_grad()
def held_out_logits(model):
    return model.eval()(torch.tensor(TOKENS[64:])).logits.numpy()


def own_probabilities(model):
    return softmax(held_out_logits(model), axis=-1)


def train(model, labels, stopper, weights=None, resume=None, **changes):
    """The trainer, and the logits at each evaluation as a user's own metric saw them."""
    steps = []

    def metrics(prediction):
        steps.append(held_out_logits(model))
        return {"own": 1.0}

    fitted = trainer(model, labels, metrics, **changes)
    stopper.attach(fitted, weights)
    fitted.train(resume)
    return fitted, steps


@pytest.mark.parametrize(
    ("n_classes", "weights", "changes"),
    [
        (2, None, {"save_strategy": "no"}),
        (3, WEIGHTS, {"save_strategy": "epoch", "save_total_limit": 1}),
        (3, None, {"eval_strategy": "steps", "eval_steps": 3, "save_steps": 1000}),
    ],
)
def test_the_saved_model_is_the_best_one_calibrated(n_classes, weights, changes):
    kind, labels = hf.BertForSequenceClassification, noisy_labels(n_classes)[:, 0]
    stopper = TrainerStopper(3)
    fitted, steps = train(bert(kind, n_classes), labels, stopper, weights, **changes)
    history, expected = recompute(steps, labels[64:], weights)
    assert stopper.best_step == np.argmin(history) + 1 == len(history) - 3
    assert "eval_own" in fitted.evaluate(fitted.train_dataset)
    assert stopper.history == pytest.approx(history, abs=1e-5)

    fitted.save_model("best")
    finished = kind.from_pretrained(fitted.state.best_model_checkpoint)
    assert own_probabilities(finished) == pytest.approx(expected, abs=1e-4)
    for folder in "best", f"runs/checkpoint-{fitted.state.best_global_step}":
        loaded = kind.from_pretrained(folder)
        probabilities = TrainerStopper.calibrator_of(loaded).predict_proba(held_out_logits(loaded))
        assert probabilities == pytest.approx(expected, abs=1e-4)
    assert own_probabilities(kind.from_pretrained("best")) == pytest.approx(expected, abs=1e-4)


def test_saved_and_pickled_models_are_served_without_this_package():
    cases = []
    for n_classes, weights in (2, None), (2, WEIGHTS), (3, None), (3, WEIGHTS):
        model = bert(hf.BertForSequenceClassification, n_classes)
        labels, folder = noisy_labels(n_classes)[:, 0], f"best-{len(cases)}"
        fitted, steps = train(model, labels, TrainerStopper(), weights, num_train_epochs=3)
        fitted.save_model(folder)
        cases.append((folder, model.eval(), recompute(steps, labels[64:], weights)[1]))
    code = """
        import torch, transformers
        found = []
        for folder, unpickled, _ in cases:
            loaded = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
            logits = [one(torch.tensor(tokens)).logits for one in (loaded, unpickled)]
            found.append(torch.stack(logits).softmax(-1).detach().numpy())
    """
    found = served(code, cases=cases, tokens=TOKENS[64:])
    for (*_, expected), both in zip(cases, found, strict=True):
        assert both == pytest.approx(np.array([expected] * 2), abs=1e-4)


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_best_checkpoint_that_another_training_overwrote_is_refused(is_resumed):
    kind, labels = hf.BertForSequenceClassification, noisy_labels(2)[:, 0]

    class Overwriting(hf.TrainerCallback):
        def on_save(self, args, state, control, **_):
            bert(kind, 2).save_pretrained(state.best_model_checkpoint)

    later = None
    if is_resumed:
        first, _ = train(bert(kind, 2), labels, TrainerStopper(3), save_strategy="epoch")
        later = f"runs/checkpoint-{first.state.best_global_step + 2}"
    fitted = trainer(bert(kind, 2), labels, save_strategy="epoch")
    fitted.add_callback(Overwriting())
    TrainerStopper(3).attach(fitted)
    with pytest.raises(InputError, match="does not have the weights that were scored"):
        fitted.train(later)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_tokens_labelled_minus_100_are_ignored_and_so_are_further_outputs(weights):
    labels, model = (
        np.where(TOKENS > 20, -100, noisy_labels(3)),
        bert(hf.BertForTokenClassification, 3),
    )
    model.config.output_hidden_states = True
    stopper = TrainerStopper()
    _, steps = train(model, labels, stopper, weights, num_train_epochs=4)
    kept = labels[64:] != -100
    of_tokens = None if weights is None else np.repeat(weights, kept.sum(axis=1))
    history, expected = recompute([logits[kept] for logits in steps], labels[64:][kept], of_tokens)
    assert stopper.history == pytest.approx(history, abs=1e-5)
    assert own_probabilities(model)[kept] == pytest.approx(expected, abs=1e-4)


def test_a_language_model_is_scored_on_the_next_token():
    model = hf.GPT2LMHeadModel(hf.GPT2Config(**SIZE, bos_token_id=0, eos_token_id=0))
    with pytest.raises(InputError, match=r"tied.*fold=False"):
        train(model, TOKENS, TrainerStopper())
    stopper = TrainerStopper(criterion="logloss", fold=False)
    _, steps = train(model, TOKENS, stopper, num_train_epochs=2)
    losses = [logloss(z[:, :-1].reshape(-1, 25), TOKENS[64:, 1:].ravel()) for z in steps]
    assert stopper.history == pytest.approx(losses, abs=1e-5)


def test_a_resumed_training_remembers_a_best_step_before_the_break():
    kind, labels = hf.BertForSequenceClassification, noisy_labels(2)[:, 0]
    first, whole = bert(kind, 2), TrainerStopper(3)
    fitted, _ = train(first, labels, whole, save_strategy="epoch")
    later = f"runs/checkpoint-{fitted.state.best_global_step + 2}"
    with pytest.raises(InputError, match="holds no calibrator"):
        TrainerStopper.calibrator_of(kind.from_pretrained(later))
    again = trainer(bert(kind, 2), labels, save_strategy="epoch")
    resumed = TrainerStopper(3).attach(again)
    again.train(later)
    assert resumed.history == pytest.approx(whole.history)
    assert resumed.folded.beta == whole.folded.beta
    assert (held_out_logits(again.model) == held_out_logits(first)).all()


def test_a_head_without_a_bias_is_scored_and_folded_with_a_temperature_alone():
    config = hf.GPT2Config(**SIZE, bos_token_id=0, eos_token_id=0, pad_token_id=0)
    model, labels = hf.GPT2ForSequenceClassification(config), noisy_labels(2)[:, -1]
    stopper, weights = TrainerStopper(), 1 + 9.0 * labels[64:]
    fitted, steps = train(model, labels, stopper, weights, num_train_epochs=4)
    history, expected = recompute(steps, labels[64:], weights, intercept=False)
    assert stopper.history == pytest.approx(history, abs=1e-5)
    fitted.save_model("best")
    assert own_probabilities(model.from_pretrained("best")) == pytest.approx(expected, abs=1e-4)


def test_tensors_that_are_saved_under_other_names_are_those_of_the_best_step_too():
    size = {name: SIZE[name] for name in SIZE.keys() - {"vocab_size"}}
    config = hf.ViTConfig(**size, intermediate_size=16, image_size=4, patch_size=2, num_labels=2)
    torch.manual_seed(0)
    hf.ViTForImageClassification(config).save_pretrained("vit")
    model, images = hf.ViTForImageClassification.from_pretrained("vit"), torch.randn(160, 3, 4, 4)
    labels = (images[:, 0].mean((1, 2)) + torch.randn(160) / 4 > 0).long()
    rows = [{"pixel_values": x, "labels": y} for x, y in zip(images, labels.tolist(), strict=True)]
    fitted, steps = trainer(model, labels, lambda seen: steps.append(seen.predictions) or {}), []
    fitted.train_dataset, fitted.eval_dataset = rows[:64], rows[64:]
    TrainerStopper(3).attach(fitted)
    fitted.train()
    found = model.eval()(images[64:]).logits.softmax(1).detach().numpy()
    assert found == pytest.approx(recompute(steps, labels[64:].numpy())[1], abs=1e-4)


def test_the_best_of_a_training_without_a_stopper_is_forgotten_on_resuming():
    kind, labels = hf.BertForSequenceClassification, noisy_labels(2)[:, 0]
    first = {"save_strategy": "epoch", "metric_for_best_model": "own", "greater_is_better": False}
    trainer(bert(kind, 2), labels, lambda _: {"own": 0.0}, num_train_epochs=2, **first).train()
    model = bert(kind, 2)
    _, steps = train(model, labels, TrainerStopper(2), resume=True, save_strategy="epoch")
    assert own_probabilities(model) == pytest.approx(recompute(steps, labels[64:])[1], abs=1e-4)


def test_a_held_calibrator_outlives_a_narrower_type_but_not_further_training():
    model, labels = bert(hf.BertForSequenceClassification, 2), noisy_labels(2)[:, 0]
    fitted, steps = train(model, labels, TrainerStopper(fold=False), num_train_epochs=2)
    fitted.save_model("best")
    assert (
        TrainerStopper.calibrator_of(model.from_pretrained("best", dtype="bfloat16")).name == "auto"
    )
    loaded = model.from_pretrained("best")
    for _ in range(2):
        rtc_bench.fold(loaded, TrainerStopper.calibrator_of(loaded), torch.tensor(TOKENS[:4]))
    assert own_probabilities(loaded) == pytest.approx(recompute(steps, labels[64:])[1], abs=1e-4)
    trainer(model, labels, num_train_epochs=1).train()
    with pytest.raises(InputError, match="weights have changed"):
        TrainerStopper.calibrator_of(model)


def test_weights_stay_with_their_rows_when_batches_are_grouped_by_length():
    model, labels = bert(hf.BertForSequenceClassification, 2), noisy_labels(2)[:, 0]
    stopper, grouped = TrainerStopper(), {"train_sampling_strategy": "group_by_length"}
    _, steps = train(model, labels, stopper, WEIGHTS, num_train_epochs=3, **grouped)
    assert stopper.history == pytest.approx(recompute(steps, labels[64:], WEIGHTS)[0], abs=1e-5)


def test_masks_that_are_drawn_anew_give_each_evaluation_its_own_rows():
    def masked(rows):
        tokens = torch.tensor([row["input_ids"] for row in rows])
        mask = torch.rand(tokens.shape) < 0.3
        return {"input_ids": tokens.where(~mask, 4), "labels": tokens.where(mask, -100)}

    config = hf.BertConfig(**SIZE, intermediate_size=16, tie_word_embeddings=False)
    fitted = trainer(hf.BertForMaskedLM(config), TOKENS, num_train_epochs=4)
    fitted.data_collator, stopper = masked, TrainerStopper().attach(fitted)
    fitted.train()
    assert len(stopper.history) == 4
    assert stopper.folded.n_classes == 25


def test_misuse_names_its_cause():
    model, labels = bert(hf.BertForSequenceClassification, 2), noisy_labels(2)
    for given, weights, changes, cause in [
        (labels[:, 0], None, {"eval_strategy": "no"}, "needs an eval_strategy"),
        (labels[:, 0], None, {"prediction_loss_only": True}, "Turn off"),
        (labels[:, 0], WEIGHTS[1:], {}, "each of 96 examples"),
        (labels[:, 0], -WEIGHTS, {}, "not negative"),
        (labels[:, :2] * 1.0, None, {}, "one class for each example"),
    ]:
        model.config.problem_type = None
        with pytest.raises(InputError, match=cause):
            train(model, given, TrainerStopper(), weights, **changes)
    leftover = trainer(model, labels[:, 0])
    leftover.add_callback(hf.EarlyStoppingCallback())
    TrainerStopper(3).attach(leftover)
    with pytest.raises(InputError, match="EarlyStoppingCallback would end"):
        leftover.train()
    unattached = trainer(model, labels[:, 0])
    unattached.add_callback(TrainerStopper())
    with pytest.raises(InputError, match="attach"):
        unattached.train()


def test_the_example(monkeypatch):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijklmnopqrst"]
    hf.BertTokenizer({word: index for index, word in enumerate(words)}).save_pretrained("tiny")
    bert(hf.BertModel, 2).save_pretrained("tiny")
    texts = [" ".join(np.array(words)[row[: 2 + row[0] % 3]]) for row in TOKENS[:60]]
    pd.DataFrame({"text": texts, "label": TOKENS[:60, 0] % 3}).to_parquet("table.parquet")
    monkeypatch.setattr(sys, "argv", ["example", "table.parquet", "tiny"])
    names = run_example("transformers")
    assert names["probabilities"].shape == (12, 3)
    logits = names["trainer"].predict(names["rows"][:12]).predictions
    assert names["probabilities"] == pytest.approx(softmax(logits, axis=1), abs=1e-5)
