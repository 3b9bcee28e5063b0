"""Folders by k-means on TF-IDF. It is told how many to make, and names none.

k_means.py TABLE OUT
"""

import sys

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

table = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False, index_col="resource")
texts = table.title + " " + table.description + " " + table.tags
vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=2).fit_transform(texts)
pd.Series(KMeans(20, random_state=0).fit_predict(vectors), table.index).to_csv(sys.argv[2])
