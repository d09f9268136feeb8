"""Stop and calibrate a Lightning module, save it, and serve it with Lightning alone."""

import lightning
import torch
from sklearn.datasets import make_classification

from rtc_bench import LightningStopper


class Net(torch.nn.Linear, lightning.LightningModule):
    def training_step(self, batch, index):
        return torch.nn.functional.cross_entropy(self(batch[0]), batch[1])

    def validation_step(self, batch, index):
        return {"logits": self(batch[0]), "labels": batch[1]}

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=0.02)


X, y = map(torch.tensor, make_classification(1500, flip_y=0.1, random_state=0))
rows, model = list(zip(X.float(), y, strict=True)), Net(20, 2)
train, val = (torch.utils.data.DataLoader(part, 128) for part in (rows[:900], rows[900:1200]))
trainer = lightning.Trainer(max_epochs=100, callbacks=[LightningStopper(patience=5)])
trainer.fit(model, train, val)
trainer.save_checkpoint("best.ckpt")

loaded = Net.load_from_checkpoint("best.ckpt", in_features=20, out_features=2)
probabilities = loaded(X[1200:].float()).softmax(dim=1).detach()
