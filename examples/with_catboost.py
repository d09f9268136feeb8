"""Stop and calibrate CatBoost, save it, and serve it with CatBoost alone."""

from catboost import CatBoostClassifier
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from rtc_bench import CatBoostStopper

X, y = make_classification(3000, n_informative=6, n_classes=3, flip_y=0.1, random_state=0)
X_train, X_val, X_test = X[:2000], X[2000:2500], X[2500:]
y_train, y_val, y_test = y[:2000], y[2000:2500], y[2500:]
untrained = CatBoostClassifier(iterations=500, learning_rate=0.3, depth=4, verbose=False)

stopper = CatBoostStopper(patience=20)
model = stopper.train(untrained, X_train, y_train, eval_set=(X_val, y_val))
model.save_model("model.cbm")

loaded = CatBoostClassifier().load_model("model.cbm")
probabilities = loaded.predict_proba(X_test)
print(f"Round {stopper.best_round}: test logloss {log_loss(y_test, probabilities):.3f}")
