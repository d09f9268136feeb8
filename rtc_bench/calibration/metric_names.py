"""The test metrics, apart from their code, which takes a while to load."""

# Each with its name in a sentence, once it is turned so that lower is better.
METRICS = {
    "logloss": "logloss",
    "brier": "Brier score",
    "error": "error",
    "auroc": "1 − AUROC",
    "ece": "ECE",
    "smece": "smooth ECE",
}
