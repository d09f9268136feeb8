"""Slow float64 versions of the paper's formulas, which share no code with the package."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax
from scipy.stats import chi2


def logloss(logits, labels):
    return -log_softmax(np.asarray(logits, float), axis=1)[np.arange(len(labels)), labels].mean()


def brier(probabilities, labels):
    return ((probabilities - np.eye(probabilities.shape[1])[labels]) ** 2).sum(axis=1).mean()


def centred(logits):
    logits = np.asarray(logits, float)
    return logits - logits.max(axis=1, keepdims=True)


def bisect_beta(logits, labels, n_steps=50):
    logits = centred(logits)
    low, high = -16.0, 16.0
    for _ in range(n_steps):
        middle = (low + high) / 2
        expected = (softmax(np.exp(middle) * logits, axis=1) * logits).sum(axis=1)
        if (expected - logits[np.arange(len(labels)), labels]).mean() > 0:
            high = middle
        else:
            low = middle
    return np.exp((low + high) / 2)


def calibrated(fit_logits, fit_labels, logits, smoothing=True):
    """Probabilities for `logits`, after temperature scaling fitted on other rows."""
    scaled = softmax(bisect_beta(fit_logits, fit_labels) * centred(logits), axis=1)
    n_fitted = len(fit_labels)
    return (n_fitted * scaled + 1 / scaled.shape[1]) / (n_fitted + 1) if smoothing else scaled


def noisy_logits(rng, n_rows, n_classes, beta=0.6, spread=3.0):
    """Logits, and labels drawn from softmax(βz)."""
    logits = (spread * rng.standard_normal((n_rows, n_classes))).astype(np.float32)
    return logits, (beta * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def smoothed(probabilities, n_fitted):
    return (n_fitted * probabilities + 1 / probabilities.shape[1]) / (n_fitted + 1)


def row_losses(logits, labels):
    return -log_softmax(np.asarray(logits, float), axis=1)[np.arange(len(labels)), labels]


def prior_objective(log_beta, logits, labels, weights=1.0):
    return (
        weights * row_losses(np.exp(log_beta) * centred(logits), labels)
    ).sum() + 2 * log_beta**2


def prior_beta(logits, labels, weights=1.0):
    """The lowest point of a grid, polished."""
    grid = np.linspace(-16, 16, 129)
    best = grid[np.argmin([prior_objective(t, logits, labels, weights) for t in grid])]
    bounds = max(best - 0.25, -16), best + 0.25
    arguments = logits, labels, weights
    found = minimize_scalar(prior_objective, bounds=bounds, args=arguments, options={"xatol": 1e-9})
    return np.exp(found.x)


def linear_softmax(offset, design, ridge, labels, weights):
    """softmax(offset + design·θ), at the θ of least weighted mean logloss + Σ ridge·θ²."""

    def objective(theta):
        scores = offset + design @ theta
        residuals = softmax(scores, axis=1) - np.eye(scores.shape[1])[labels]
        loss = np.average(row_losses(scores, labels), weights=weights) + ridge @ theta**2
        gradient = np.einsum("i,ik,ikp->p", weights / weights.sum(), residuals, design)
        return loss, gradient + 2 * ridge * theta

    theta = minimize(objective, 0 * ridge, jac=True, method="BFGS", options={"gtol": 1e-8}).x
    return softmax(offset + design @ theta, axis=1)


def affine(logits, labels, weights):
    """What `affine` predicts for the rows that it was fitted to."""
    n_rows, n_classes = logits.shape
    design = np.dstack([centred(logits), np.tile(np.eye(n_classes), (n_rows, 1, 1))])
    return smoothed(linear_softmax(0, design, np.zeros(n_classes + 1), labels, weights), n_rows)


def structured(logits, labels, weights, beta, full):
    """What `svs`, or with `full` `sms`, predicts for the rows that it was fitted to."""
    n_rows, n_classes = logits.shape
    x = np.log(smoothed(softmax(beta * centred(logits), axis=1), n_rows))
    columns, ridge = [], []
    for k, unit in enumerate(np.eye(n_classes)):
        columns.append(np.outer(np.ones(n_rows), unit))
        ridge.append(n_classes / n_rows)
        for j in range(n_classes) if full else [k]:
            columns.append(np.outer(x[:, j], unit))
            ridge.append(n_classes * (1 if j == k else n_classes - 1) / n_rows)
    return linear_softmax(x, np.dstack(columns), np.array(ridge), labels, weights)


def auto_fit(logits, labels, weights, sigma, has_intercept):
    """The value, β and b of one of `auto`'s fits: the best of several starts, by L-BFGS-B."""
    logits, n_classes = np.maximum(centred(logits), -1e30), np.shape(logits)[1]
    margins = -np.sort(logits, axis=1)[:, -2].astype(np.float32)
    median = min(m for m in margins if weights[margins <= m].sum() >= weights.sum() / 2 - 1e-9)
    row = np.flatnonzero((margins == median) & (weights > 0))[0]
    labels = np.append(labels, np.argsort(-logits[row], kind="stable")[1])
    logits, weights = np.vstack([logits, logits[row]]), np.append(weights, 1 / 8)

    def objective(point):
        scaled = np.exp(point[0]) * logits
        scores = scaled + point[1:]
        residuals = weights[:, None] * (softmax(scores, axis=1) - np.eye(n_classes)[labels])
        gradient = np.append((residuals * scaled).sum(), residuals.sum(axis=0))
        value = weights @ row_losses(scores, labels) + point @ point / (2 * sigma**2)
        return value, gradient + point / sigma**2

    bounds = [(-16, 16)] + [(None, None) if has_intercept else (0, 0)] * n_classes
    options = {"jac": True, "bounds": bounds, "options": {"ftol": 1e-14, "gtol": 1e-8}}
    starts = {0, *np.clip(-np.log([median + 1e-7, 1e-7 - logits.min()]), -16, 16).round()}
    found = [minimize(objective, np.append(t, np.zeros(n_classes)), **options) for t in starts]
    best = min(found, key=lambda result: result.fun)
    return best.fun, np.exp(best.x[0]), best.x[1:]


def auto_fits(logits, labels, weights=None, intercept=True):
    """The narrow and the wide fit, with the toll in the latter's value."""
    weights = np.ones(len(labels)) if weights is None else weights / weights[weights > 0].mean()
    n_classes = np.shape(logits)[1]
    has_intercept = intercept and np.count_nonzero(weights) >= 10 * n_classes
    value, *wide = auto_fit(logits, labels, weights, 3, has_intercept)
    toll = chi2.ppf(0.99, n_classes if has_intercept else 1) / 2
    return auto_fit(logits, labels, weights, 0.5, False), (value + toll, *wide)


def auto(fit_logits, fit_labels, logits, weights=None, intercept=True):
    """What `auto` predicts for `logits`, when it is fitted on other rows."""
    _, beta, b = min(auto_fits(fit_logits, fit_labels, weights, intercept), key=lambda fit: fit[0])
    return softmax(beta * centred(logits) + b, axis=1)


def auto_refinement(logits, labels, weights=None, intercept=True):
    weights = np.ones(len(labels)) if weights is None else weights / weights[weights > 0].mean()
    n_rows, beta = np.count_nonzero(weights), prior_beta(logits, labels, weights)
    scaled = smoothed(softmax(beta * centred(logits), axis=1), n_rows)
    cautious = weights @ row_losses(np.log(scaled), labels) + 2 * np.log(beta) ** 2
    return min(cautious, auto_fits(logits, labels, weights, intercept)[1][0]) / n_rows


def with_one_outlier(logits, labels, rng):
    logits[0] *= 1e6
    return logits, labels


def nearly_separable(logits, labels, rng):
    labels = logits.argmax(axis=1)
    labels[0] = logits[0].argmin()
    return logits, labels


KINDS = {
    "ordinary": lambda z, y, rng: (z, y),
    "huge": lambda z, y, rng: (z * 10 ** rng.uniform(2, 36), y),
    "tiny": lambda z, y, rng: (z * 10 ** -rng.uniform(2, 40), y),
    "shifted": lambda z, y, rng: (z + 1e5, y),
    "tied": lambda z, y, rng: (np.rint(z / 3), y),
    "separable": lambda z, y, rng: (z, z.argmax(axis=1)),
    "absent class": lambda z, y, rng: (z, np.maximum(y, 1)),
    "underconfident": lambda z, y, rng: (z * 10 ** -rng.uniform(0.5, 3), y),
    "reversed": lambda z, y, rng: (-z, y),
    "uninformative": lambda z, y, rng: (z, rng.permutation(y)),
    "mixed scales": lambda z, y, rng: (z * 10 ** rng.uniform(-3, 3, (len(z), 1)), y),
    "one outlier": with_one_outlier,
    "nearly separable": nearly_separable,
}


def awkward_cases(kind, n_cases, sizes=(1, 7, 128, 129, 400), classes=(2, 3, 10, 40)):
    """Seeded logits and labels of one of the `KINDS`, by turns in float32 and float64."""
    rng = np.random.default_rng(list(KINDS).index(kind))
    for case in range(n_cases):
        n_rows, n_classes = rng.choice(sizes), rng.choice(classes)
        drawn = noisy_logits(rng, n_rows, n_classes, beta=10 ** rng.uniform(-1.5, 0.7))
        logits, labels = KINDS[kind](drawn[0].astype(float), drawn[1], rng)
        yield logits.astype([np.float32, np.float64][case % 2]), labels


def waves():
    """The 60 rows that the richer calibrators' check values are fitted to."""
    i = np.arange(60)
    logits = np.column_stack([2 * np.sin(i), 2 * np.cos(3 * i), np.sin(7 * i) + 1])
    return logits, np.where(i % 7 == 0, 1, np.where(i % 5 == 0, 0, logits.argmax(axis=1)))
