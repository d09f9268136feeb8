"""Stop and calibrate LightGBM, save it, and serve it with LightGBM alone."""

import lightgbm
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from rtc_bench import LightGBMStopper

X, y = make_classification(3000, n_informative=6, n_classes=3, flip_y=0.1, random_state=0)
X_train, X_val, X_test = X[:2000], X[2000:2500], X[2500:]
y_train, y_val, y_test = y[:2000], y[2000:2500], y[2500:]
train, val = lightgbm.Dataset(X_train, y_train), lightgbm.Dataset(X_val, y_val)
parameters = {"objective": "multiclass", "num_class": 3, "verbose": -1}

stopper = LightGBMStopper(patience=20)
booster = lightgbm.train(parameters, train, 500, valid_sets=[val], callbacks=[stopper])
booster.save_model("model.txt")

loaded = lightgbm.Booster(model_file="model.txt")
probabilities = loaded.predict(X_test)
print(f"Round {stopper.best_round}: test logloss {log_loss(y_test, probabilities):.3f}")
