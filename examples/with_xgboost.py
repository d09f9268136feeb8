"""Stop and calibrate XGBoost, save it, and serve it with XGBoost alone."""

import xgboost
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from rtc_bench import XGBoostStopper

X, y = make_classification(3000, n_informative=6, n_classes=3, flip_y=0.1, random_state=0)
X_train, X_val, X_test = X[:2000], X[2000:2500], X[2500:]
y_train, y_val, y_test = y[:2000], y[2000:2500], y[2500:]

stopper = XGBoostStopper(xgboost.DMatrix(X_val, y_val), patience=10)
parameters = {"objective": "multi:softprob", "num_class": 3, "max_depth": 4}
booster = xgboost.train(parameters, xgboost.DMatrix(X_train, y_train), 500, callbacks=[stopper])
booster.save_model("model.json")

loaded = xgboost.Booster(model_file="model.json")
probabilities = loaded.predict(xgboost.DMatrix(X_test))
print(f"Round {stopper.best_round}: test logloss {log_loss(y_test, probabilities):.3f}")
