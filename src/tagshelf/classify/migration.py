"""Older model files, brought up to the present format as they are read."""

from typing import Any

import numpy as np

from tagshelf.core import archive
from tagshelf.features.analyzer import PORTER
from tagshelf.learning.coverage import KINDS


def _from_format_1(content: dict[str, Any]) -> None:
    """It had only the linear committee, always stemmed as Porter does, and kept no sample."""
    model, space = content["model"], content["model"]["space"]
    space |= {"analyzer": PORTER.state(), "encoder": None}
    space |= {"dropped_tags": [], "drops_statuses": False, "approved_merges": []}

    committee = model.pop("committee")
    features = sum(len(block["terms"]) for block in space["blocks"].values())
    planes = sum(len(member["intercepts"]) for member in committee["members"])
    data, indices, indptr = committee["weights"]
    committee["weights"] = archive.sparse(data, indices, indptr, (features, planes))
    others = {"scorers": [], "votes": np.zeros((len(KINDS), 0)), "unaided": np.zeros(0)}
    model["ensemble"] = {"committee": committee} | others

    for calibration in model["calibrations"]:
        calibration["inverse_temperature"] = calibration.pop("sharpness")
        calibration["rest_inverse_temperature"] = calibration.pop("rest_sharpness")
        calibration["rest_recall"] = calibration.pop("reach")
    model |= {"fallback": None, "reference": None, "novelty": []}
    content |= {"taggers": None, "fingerprints": None}


def _from_format_2(content: dict[str, Any]) -> None:
    """No weight was pruned, so the features that had any were those met in training."""
    if committee := content["model"]["ensemble"]["committee"]:
        committee["met"] = np.diff(committee["weights"].indptr) > 0


MIGRATIONS = [_from_format_1, _from_format_2]
