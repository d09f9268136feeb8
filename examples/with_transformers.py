"""Fine-tune, stop and calibrate: with_transformers.py TABLE.parquet [MODEL], on `text`, `label`."""

import sys

import pandas as pd
import transformers as hf
from sklearn.metrics import log_loss

from rtc_bench import TrainerStopper

name = sys.argv[2] if len(sys.argv) > 2 else "sentence-transformers/all-MiniLM-L6-v2"
table = pd.read_parquet(sys.argv[1]).sample(frac=1, random_state=0)
labels, classes = pd.factorize(table["label"])
tokenizer, Model = hf.AutoTokenizer.from_pretrained(name), hf.AutoModelForSequenceClassification
rows = [{**tokenizer(x, truncation=True), "label": labels[i]} for i, x in enumerate(table.text)]
model, n = Model.from_pretrained(name, num_labels=len(classes)), len(rows) // 5
args = hf.TrainingArguments("runs", num_train_epochs=8, learning_rate=2e-4, eval_strategy="epoch")
parts = {"train_dataset": rows[2 * n :], "eval_dataset": rows[n : 2 * n]}
trainer = hf.Trainer(model, args, processing_class=tokenizer, **parts)

stopper = TrainerStopper(patience=2).attach(trainer)
trainer.train()
trainer.save_model("best")

classify = hf.pipeline("text-classification", "best", top_k=None, truncation=True)
answers = [{a["label"]: a["score"] for a in row} for row in classify(table.text[:n].tolist())]
probabilities = pd.DataFrame(answers)[list(model.config.id2label.values())].to_numpy()
loss = log_loss(labels[:n], probabilities, labels=range(len(classes)))
print(f"Epoch {stopper.best_step}: test logloss {loss:.3f}")
