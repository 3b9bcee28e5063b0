"""Tag triples to a classifier with pandas and scikit-learn: no tuning, no calibration.

pandas_tags.py TAGS LABELS [--count-only]
"""

import sys

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

table = pd.read_csv(sys.argv[1], engine="pyarrow", dtype_backend="pyarrow")
codes, names = {}, {}
for column in ("user", "resource", "tag"):
    codes[column], names[column] = pd.factorize(table.pop(column))
triples = pd.DataFrame(codes).drop_duplicates()
bookmarks = (~triples.duplicated(["user", "resource"])).sum()
inverse = np.log(bookmarks / np.bincount(triples.tag))

labels = pd.read_csv(sys.argv[2], engine="pyarrow", dtype_backend="pyarrow")
labels["code"] = names["resource"].get_indexer(labels.resource)
labels = labels[labels.code >= 0]
triples = triples[triples.resource.isin(labels.code)]
counts = csr_matrix((inverse[triples.tag], (triples.resource, pd.factorize(triples.tag)[0])))[
    labels.code
]

if "--count-only" not in sys.argv:
    from sklearn.preprocessing import normalize
    from sklearn.svm import LinearSVC

    svm = LinearSVC(multi_class="crammer_singer", tol=0.1, fit_intercept=False)
    svm.fit(normalize(counts), labels.category)
