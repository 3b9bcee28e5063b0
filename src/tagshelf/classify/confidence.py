"""From margins to probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np

from tagshelf.classify.situations import Footing

SHORTLIST = 20


def shortlist(margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each resource's likeliest classes, best first, and their margins."""
    rows = np.arange(len(margins))[:, None]
    classes = np.argpartition(-margins, min(SHORTLIST, margins.shape[1]) - 1)[:, :SHORTLIST]
    classes.sort()  # of equal margins, the earlier class wins
    classes = classes[rows, np.argsort(-margins[rows, classes], axis=1, kind="stable")]
    return classes, margins[rows, classes].astype(float)


@dataclass
class Calibration:
    sharpness: float  # turns margins into logits
    coefficients: np.ndarray  # of a logistic model of whether the best class is right
    ceiling: float  # the most that so many right answers can vouch for
    rest_sharpness: float  # among the other classes when the best is wrong
    reach: float  # how often one of those is then right

    @classmethod
    def fit(cls, margins: np.ndarray, right: np.ndarray, footing: Footing) -> "Calibration":
        """From held-out shortlists: their margins, and which of their classes were right."""
        wrong = ~right[:, 0]
        sharpness = _sharpness(margins, right)
        # Platt's targets: a few right answers in a row prove no certainty.
        hits, misses = np.count_nonzero(~wrong), np.count_nonzero(wrong)
        ceiling = (hits + 1) / (hits + 2)
        targets = np.where(wrong, 1 / (misses + 2), ceiling)
        coefficients = _logistic(_signs(margins * sharpness, footing), targets)
        reach = (right[wrong].any(axis=1).sum() + 0.5) / (misses + 1)
        rest_sharpness = _sharpness(margins[wrong, 1:], right[wrong, 1:])
        return cls(sharpness, coefficients, float(ceiling), rest_sharpness, float(reach))

    def probabilities(self, margins: np.ndarray, footing: Footing) -> np.ndarray:
        """For each class of each shortlist. None is likelier than the best."""
        logits = (_signs(margins * self.sharpness, footing) * self.coefficients).sum(axis=1)
        best = np.clip(_sigmoid(logits), 1e-6, self.ceiling)[:, None]
        rest = np.exp((margins[:, 1:] - margins[:, 1:2]) * self.rest_sharpness)
        rest *= (1 - best) * self.reach / rest.sum(axis=1, keepdims=True)
        return np.concatenate([best, np.minimum(rest, best)], axis=1)


def _signs(logits: np.ndarray, footing: Footing) -> np.ndarray:
    """What tells a right answer: above all the odds of the best class against the rest."""
    odds = logits[:, 0] - logits[:, 1] - np.log(np.exp(logits[:, 1:] - logits[:, 1:2]).sum(axis=1))
    signs = np.empty((len(odds), 6))
    signs[:, 0], signs[:, 1], signs[:, 2] = odds, 1, 2 * np.arcsinh(odds / 2) - odds
    signs[:, 3], signs[:, 4] = np.arcsinh(logits[:, 0]), footing.familiar - 0.8
    signs[:, 5] = np.log1p(footing.size) / 3 - 1
    return signs


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _logistic(signs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Logistic regression, drawn towards taking the first sign at its word."""
    from scipy.optimize import minimize

    usual = np.eye(signs.shape[1])[0]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits, strayed = np.einsum("rs,s->r", signs, coefficients), coefficients - usual
        value = (np.logaddexp(0, logits) - targets * logits).sum() + strayed @ strayed
        return value, np.einsum("rs,r->s", signs, _sigmoid(logits) - targets) + 2 * strayed

    return np.asarray(minimize(loss, usual, jac=True, method="L-BFGS-B").x)


def _sharpness(margins: np.ndarray, right: np.ndarray) -> float:
    """The factor under which the softmax of the margins best predicts the right classes."""
    from scipy.optimize import minimize_scalar

    reachable = right.any(axis=1)
    gaps, right = (margins - margins[:, :1])[reachable], right[reachable]
    spread = -float(gaps.mean()) if gaps.any() else 1.0
    usual = np.log(2 / max(spread, 1e-6))

    def loss(log_factor: float) -> float:
        odds = np.exp(gaps * np.exp(log_factor))
        hit = (odds * right).sum(axis=1) / odds.sum(axis=1)
        return float(-np.log(hit + 1e-6).sum() + (log_factor - usual) ** 2)

    return float(
        np.exp(minimize_scalar(loss, bounds=(usual - 4, usual + 4), options={"xatol": 0.01}).x)
    )
