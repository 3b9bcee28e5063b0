"""A scikit-learn pipeline like Annif's svc backend: stems and their pairs, TF-IDF, LinearSVC.

text_pipeline.py TAGS [TEXTS] LABELS OUT
"""

import re
import sys

import pandas as pd
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

tags, *texts, labels = (
    pd.read_csv(path, dtype=str, keep_default_na=False) for path in sys.argv[1:-1]
)
pieces = [
    tags.groupby("resource").tag.agg(" ".join),
    *(column for table in texts for _, column in table.set_index("resource").items()),
]
documents = pd.concat(pieces).groupby(level=0).agg(" ".join)
labels = labels[labels.resource.isin(documents.index)]

stems, words = Stemmer.Stemmer("english").stemWords, re.compile(r"\w{3,}").findall
vectorizer = TfidfVectorizer(
    tokenizer=lambda text: stems(words(text)), token_pattern=None, ngram_range=(1, 2)
)
model = make_pipeline(vectorizer, LinearSVC()).fit(documents[labels.resource], labels.category)

unfiled = documents.drop(labels.resource)
pd.Series(model.predict(unfiled), unfiled.index, name="category").to_csv(sys.argv[-1])
