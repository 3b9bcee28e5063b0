from collections import Counter

import pytest

from tagshelf.classify.table import STRANGER
from tagshelf.classify.tally import Tally


@pytest.mark.parametrize(
    ("strangers", "left", "start", "end"),
    [
        (1, 0, "1 is unlike", "no label vouches for it."),
        (1, 1, "1 is unlike", "it is left unfiled."),
        (3, 1, "3 are unlike", "1 of them is left unfiled."),
        (3, 2, "3 are unlike", "2 of them are left unfiled."),
    ],
)
def test_strangers_are_counted_in_good_english(strangers, left, start, end):
    said = Tally(rows=9, strangers=strangers, left=Counter({STRANGER: left})).sentences()[-1]
    assert said.startswith(start) and said.endswith(end)
