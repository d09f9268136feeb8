"""One small MLP, trained in a plain loop, by Lightning and by `Trainer`.

Each stops on the validation logloss in its usual way, or with rtc-bench.
"""

import logging
import warnings
from copy import deepcopy
from tempfile import TemporaryDirectory
from typing import Any

import lightning
import numpy as np
import torch
import transformers
from boosters import Task, Training
from torch import nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader

import rtc_bench

BATCH, RATE = 256, 1e-3

logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="lightning|torch")


class MLP(lightning.LightningModule):
    def __init__(self, task: Task) -> None:
        super().__init__()
        torch.manual_seed(0)
        train = task.features[0]
        standardised = [(part - train.mean(0)) / (train.std(0) + 1e-3) for part in task.features]
        self.rows = [torch.tensor(part) for part in standardised]
        self.labels = [torch.tensor(part) for part in task.labels]
        self.class_weights = torch.ones(task.n_classes)
        if task.weights is not None:
            self.class_weights[self.labels[0]] = torch.tensor(task.weights).float()
        hidden = nn.Linear(train.shape[1], 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()
        self.layers = nn.Sequential(*hidden, nn.Linear(256, task.n_classes))

    def forward(self, x: torch.Tensor, labels: torch.Tensor) -> dict[str, torch.Tensor]:
        logits, weights = self.layers(x), self.class_weights if self.training else None
        return {"loss": cross_entropy(logits, labels, weights), "logits": logits}

    def training_step(self, batch: Any, index: int) -> torch.Tensor:
        return self(**batch)["loss"]

    def validation_step(self, batch: Any, index: int) -> dict[str, torch.Tensor]:
        output = self(**batch)
        self.log("val_loss", output["loss"], batch_size=len(batch["x"]))
        return {"logits": output["logits"], "labels": batch["labels"]}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.parameters(), RATE, weight_decay=0)

    def examples(self, part: int) -> list[dict[str, Any]]:
        pairs = zip(self.rows[part], self.labels[part], strict=True)
        return [{"x": x, "labels": label} for x, label in pairs]


def train_loop(task: Task, ours: bool, n_epochs: int, patience: int) -> MLP:
    model, stopper, losses = MLP(task), rtc_bench.Stopper(patience), []
    optimiser = model.configure_optimizers()
    for _ in range(n_epochs):
        for rows in torch.randperm(len(model.rows[0])).split(BATCH):
            optimiser.zero_grad()
            model.train()(model.rows[0][rows], model.labels[0][rows])["loss"].backward()
            optimiser.step()
        with torch.no_grad():
            loss, logits = model.eval()(model.rows[1], model.labels[1]).values()
        if ours:
            if stopper.update(logits, model.labels[1], model.state_dict()):
                break
            continue
        losses.append(loss.item())
        if losses[-1] == min(losses):
            best = deepcopy(model.state_dict())
        elif len(losses) - 1 - np.argmin(losses) >= patience:
            break
    if ours:
        stopper.finish(model, (model.rows[1], model.labels[1]))
    else:
        model.load_state_dict(best)
    return model


def train_lightning(task: Task, ours: bool, n_epochs: int, patience: int) -> MLP:
    model, kinds = MLP(task), lightning.pytorch.callbacks
    own = kinds.EarlyStopping("val_loss", patience=patience)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    with TemporaryDirectory() as folder:
        saver = kinds.ModelCheckpoint(folder, monitor="val_criterion" if ours else "val_loss")
        callbacks = [rtc_bench.LightningStopper(patience) if ours else own, saver]
        trainer = lightning.Trainer(
            max_epochs=n_epochs, callbacks=callbacks, accelerator="cpu", **quiet
        )
        trainer.fit(
            model, DataLoader(model.examples(0), BATCH, True), DataLoader(model.examples(1), BATCH)
        )
        model.load_state_dict(torch.load(saver.best_model_path)["state_dict"])
    return model


def train_trainer(task: Task, ours: bool, n_epochs: int, patience: int) -> MLP:
    model = MLP(task)
    with TemporaryDirectory() as folder:
        args = transformers.TrainingArguments(
            folder,
            num_train_epochs=n_epochs,
            learning_rate=RATE,
            lr_scheduler_type="constant",
            per_device_train_batch_size=BATCH,
            per_device_eval_batch_size=BATCH,
            eval_strategy="epoch",
            save_strategy="best",
            metric_for_best_model="eval_loss",
            load_best_model_at_end=True,
            use_cpu=True,
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(model, args, None, model.examples(0), model.examples(1))
        trainer.remove_callback(transformers.PrinterCallback)
        if ours:
            rtc_bench.TrainerStopper(patience).attach(trainer)
        else:
            trainer.add_callback(transformers.EarlyStoppingCallback(patience))
        trainer.train()
    return model


NETWORKS: dict[str, Training] = {
    "torch loop": train_loop,
    "Lightning": train_lightning,
    "Trainer": train_trainer,
}
