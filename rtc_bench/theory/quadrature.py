"""Panels for Gaussian expectations of functions of a logit.

Gauss–Hermite cannot see a sigmoid that is much narrower than the Gaussian, as at small λ.
So the axis is cut at the scales of both, and each panel gets a Gauss–Legendre rule.
"""

import numpy as np

_nodes, _weights = np.polynomial.legendre.leggauss(8)
UNIT_NODES, UNIT_WEIGHTS = (_nodes + 1) / 2, _weights / 2

GAUSSIAN_REACH, GAUSSIAN_STEP = 9.0, 1.5  # in standard deviations
LOGIT_REACH, LOGIT_STEP = 32.0, 2.0
