"""Time the SVM solvers beside LIBLINEAR and LIBSVM, on the same matrices, in CPU seconds.

    python benchmarks/solver.py FOLDER... [-C 1] [--runs 3] [--binary]

A folder holds labels.csv (resource, category) and tags.csv (resource, tag), texts.csv (resource and
any text columns) or both; each may be gzipped. Every level of the categories is a task. The peers'
times leave out converting the matrix to their format, and ours leave out compiling.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp
from liblinear.liblinearutil import parameter, problem, train
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from tagshelf import BinarySVM
from tagshelf.svm.crammer_singer import Solution, solve
from tagshelf.svm.hinge import Hinge
from tagshelf.svm.transduction import transduce


def table(folder: Path, name: str) -> pl.LazyFrame | None:
    path = next(iter(sorted(folder.glob(f"{name}.csv*"))), None)
    return pl.scan_csv(path, infer_schema=False, glob=False) if path else None


def tf_idf(terms: pl.LazyFrame, labels: pl.DataFrame) -> sp.csr_matrix:
    """Unit rows of (1 + log count) * idf, from a table of (resource, term)."""
    rows = labels.lazy().select("resource").with_row_index("row")
    counts = terms.join(rows, on="resource").drop_nulls().group_by("row", "term").len()
    found = counts.collect(engine="streaming")
    row, column = found["row"].to_numpy(), found["term"].rank("dense").to_numpy() - 1
    idf = 1 + np.log(len(labels) / np.bincount(column))
    values = (1 + np.log(found["len"].to_numpy())) * idf[column]
    X = sp.csr_matrix((values, (row, column)), (len(labels), len(idf)), np.float32)
    return normalize(X)


def words(texts: pl.LazyFrame) -> pl.LazyFrame:
    text = pl.concat_str(pl.exclude("resource"), separator=" ", ignore_nulls=True)
    terms = text.str.replace_all("<[^>]*>", " ").str.to_lowercase().str.extract_all(r"\w+")
    return texts.select("resource", term=terms).explode("term")


def matrices(folder: Path, labels: pl.DataFrame) -> Iterator[tuple[str, sp.csr_matrix]]:
    tags, texts, blocks = table(folder, "tags"), table(folder, "texts"), []
    if tags is not None:
        tags = tags.select("resource", term="tag")
        blocks.append(tf_idf(tags, labels))
        yield "tags", blocks[0]
    if texts is not None:
        blocks += [tf_idf(words(source), labels) for source in (tags, texts) if source is not None]
        yield "with words", normalize(sp.hstack(blocks, format="csr"))


def timed(work: Callable[[], Any], runs: int) -> tuple[float, Any]:
    """The median time, and the last result."""
    seconds = []
    for _ in range(runs):
        began = time.process_time()
        result = work()
        seconds.append(time.process_time() - began)
    return float(np.median(seconds)), result


def line(task: str, peer: str, theirs: float, ours: float, excess: float | None = None) -> None:
    objective = "" if excess is None else f", objective {excess:+.2%}"
    print(f"  {task}: {peer} {theirs:.3g} s, ours {ours:.3g} s, {theirs / ours:.1f}x{objective}")


def multiclass(X: sp.csr_matrix, y: np.ndarray, C: float, runs: int) -> None:
    k, converted = int(y.max()) + 1, problem(y.astype(float), X.astype(float))
    theirs, model = timed(partial(train, converted, parameter(f"-s 4 -q -e 0.1 -c {C}")), runs)
    weights = np.zeros((X.shape[1], k), np.float32)
    weights[:, model.get_labels()] = np.ctypeslib.as_array(model.w, (model.nr_feature, k))
    reference = Solution(weights, np.empty(0), 0, True).objective(X, y, C)
    solve(X[:10], y[:10], k, C)
    ours, solution = timed(partial(solve, X, y, k, C), runs)
    line(f"{k} classes", "LIBLINEAR", theirs, ours, solution.objective(X, y, C) / reference - 1)


def binary(X: sp.csr_matrix, y: np.ndarray, C: float, runs: int) -> None:
    """The commonest class against the rest, on 2,000 rows; for transduction 50 keep a label."""
    rows = np.random.default_rng(0).permutation(len(y))[:2000]
    X, y = X[rows], y[rows] == np.bincount(y).argmax()

    def objective(svm: Any) -> float:
        slacks = np.maximum(0, 1 - np.where(y, 1, -1) * svm.decision_function(X))
        return float((svm.coef_ @ svm.coef_.T).sum() / 2 + C * slacks.sum())

    class Counted(Hinge):
        fits = 0

        def solve(self) -> None:
            self.fits += 1
            super().solve()

    def transduction() -> Counted:
        hinge = Counted(X, y, C * (np.arange(len(y)) < 50))
        hinge.solve()
        transduce(hinge, np.arange(50, len(y)), C)
        return hinge

    transduction()
    theirs, peer = timed(partial(SVC(kernel="linear", C=C, tol=0.1).fit, X, y), runs)
    ours, svm = timed(partial(BinarySVM(C).fit, X, y), runs)
    line("binary", "LIBSVM", theirs, ours, objective(svm) / objective(peer) - 1)
    ours, hinge = timed(transduction, runs)
    converted = problem(hinge.signs, X.astype(float))
    converted.set_bias(1)
    theirs, _ = timed(partial(train, converted, parameter(f"-s 3 -q -B 1 -c {C}")), runs)
    line(f"mean of {hinge.fits} refits", "LIBLINEAR from scratch", theirs, ours / hinge.fits)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("-C", type=float, default=1.0)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--binary", action="store_true", help="time the binary solver instead")
    options = parser.parse_args()
    for folder in options.folders:
        if (found := table(folder, "labels")) is None:
            parser.error(f"{folder} has no labels.csv")
        labels = found.collect().unique("resource", maintain_order=True)
        paths = labels["category"].str.split("/")
        for name, X in matrices(folder, labels):
            X.sort_indices()
            print(f"{folder.name}, {name}: {X.shape[0]:,} x {X.shape[1]:,}, {X.nnz:,} non-zeros")
            for depth in range(1, paths.list.len().to_numpy().max() + 1):
                y = paths.list.head(depth).list.join("/").rank("dense").to_numpy() - 1
                (binary if options.binary else multiclass)(X, y, options.C, options.runs)


if __name__ == "__main__":
    main()
