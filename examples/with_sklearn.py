"""Stop and calibrate a scikit-learn classifier inside a pipeline and a search."""

from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rtc_bench import RefinementClassifier

X, y = make_classification(1500, n_informative=6, n_classes=3, flip_y=0.1, random_state=0)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

network = MLPClassifier(32, learning_rate_init=0.02, random_state=0)
pipeline = make_pipeline(
    StandardScaler(), RefinementClassifier(network, patience=5, random_state=0)
)
grid = {"refinementclassifier__calibrator": ["auto", "svs"]}
search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=2).fit(X_train, y_train)

probabilities = search.predict_proba(X_test)
print(f"{search.best_params_}: test logloss {log_loss(y_test, probabilities):.3f}")
