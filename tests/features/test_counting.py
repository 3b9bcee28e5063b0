"""The quick ways of counting and sorting, against the plain ones."""

from collections import Counter

import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from tagshelf.features.weighting import largest_first, row_sums, take_rows
from tagshelf.features.words import pieces, words

TEXTS = st.text("aZc9+#_-.' \t\n\xa0éİßΣﬁЖ中文ひ’—²")


@settings(derandomize=True, max_examples=500)
@given(TEXTS)
def test_pieces_hold_the_words_of_the_whole_text(text):
    found = [word for piece in pieces(text) for word in words(piece.decode())]
    assert Counter(found) == Counter(words(text))


@settings(derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 3), st.floats(width=32, allow_nan=False))))
def test_largest_first_is_a_lexsort(cells):
    rows, values = np.array([c[0] for c in cells], int), np.array([c[1] for c in cells])
    assert np.array_equal(largest_first(rows, values), np.lexsort((-values, rows)))


def test_rows_are_summed_and_taken_with_empty_ones_anywhere():
    dense = np.array([[0, 0], [1, 2], [0, 0], [0, 0], [0, 4], [0, 0]], np.float32)
    matrix = sp.csr_array(dense)
    assert row_sums(matrix, matrix.data).tolist() == [0, 3, 0, 0, 4, 0]
    assert row_sums(matrix[:1], np.zeros(0)).tolist() == [0]
    for rows in [0, 1, 2], [4, 1], []:
        assert np.array_equal(take_rows(matrix, np.array(rows, int)).toarray(), dense[rows])
