"""Learn from the resources that have subjects or tags, and suggest several for each other one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tagshelf.core import archive, progress
from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.core.threads import parallel_map
from tagshelf.features.bags import TAGS
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.formats import no_categories, read
from tagshelf.index import KIND
from tagshelf.index.crossvalidation import cross_validate
from tagshelf.index.evaluation import DEPTH, IndexingEvaluation, thresholds_of, track_record
from tagshelf.index.model import Cutoff, SubjectModel
from tagshelf.index.subjects import Subjects, TagScheme, evidence_of
from tagshelf.index.training import SubjectTraining, batches
from tagshelf.learning import folds
from tagshelf.learning.answers import Answers, shown
from tagshelf.learning.fingerprints import fingerprints, saved_model_protocol, unlearned
from tagshelf.learning.labels import check_scheme
from tagshelf.learning.narrowing import narrowed
from tagshelf.learning.track_record import TrackRecord
from tagshelf.taxonomy import SCHEMES, Category, Scheme, Vocabulary


class SubjectSuggestion(NamedTuple):
    category: Category  # for a tag, a path of that one name
    probability: float
    because: str


class Indexer:
    """Suggests several subjects for each resource, or with `tags` several of the tags in use.

    `language` is detected unless given. It goes by words, so `encoder` may only be "none". Wherever
    a method takes `data`, that is a collection, or anything that `read` accepts.
    """

    scheme: Scheme
    depth: int | None
    validation: IndexingEvaluation  # on resources held out while training
    _model: SubjectModel

    def __init__(
        self,
        *,
        tags: bool = False,
        seed: int = 0,
        language: str | None = None,
        encoder: str | None = None,
    ) -> None:
        if encoder not in (None, "none"):
            raise InputError("Subjects and tags are found without an encoder. Leave out --encoder.")
        self.tags, self.seed, self.language = tags, seed, language
        self.remarks: list[str] = []  # what the user should hear about the last fit

    def fit(self, data: Any) -> "Indexer":
        collection = data if isinstance(data, Collection) else read(data)
        training = self._training(collection)
        subjects = training.subjects
        self._model, (truth, classes, chances) = training.model()
        self.scheme, self.depth = subjects.scheme, collection.depth
        keys, size = collection.keys.gather(subjects.rows), len(subjects.rows)
        self.resources = size  # that it learned from
        self._fingerprints = np.unique(fingerprints(keys, training.evidence.take(np.arange(size))))
        self._record = track_record(truth, classes, chances)
        protocol = folds.described("validation while training", training.kept_apart)
        thresholds = thresholds_of(self._record)
        self.validation = IndexingEvaluation.of(
            truth, classes, chances, subjects.classes, self.scheme, protocol, thresholds
        )
        return self

    @property
    def categories(self) -> dict[Category, int]:
        """How many resources taught each subject or tag; 0 if only its names are known."""
        return dict(zip(self._model.classes, self._model.retriever.sizes.tolist(), strict=True))

    @property
    def languages(self) -> tuple[str, ...]:
        return self._model.space.analyzer.languages

    @property
    def known_tags(self) -> list[str]:
        """Those that it takes as evidence."""
        blocks = self._model.space.blocks
        return blocks[TAGS].terms if TAGS in blocks else []

    def predict(
        self,
        data: Any,
        rows: np.ndarray | None = None,
        *,
        limit: int | None = None,
        threshold: float | None = None,
        precision: float | None = None,
    ) -> pl.DataFrame:
        """A row for each suggestion, best first, for the resources that have none or for `rows`.

        What a resource has already is not suggested. With no `limit`, `threshold` or `precision`,
        each gets as many as their confidences justify.
        """
        cutoff = self.cutoff(limit, threshold, precision)
        return pl.concat(self.stream(data, rows, cutoff)).drop("row")

    def stream(self, data: Any, rows: np.ndarray | None, cutoff: Cutoff) -> Iterator[pl.DataFrame]:
        """`predict`, a batch at a time, with each resource's number as `row`."""
        collection = self._collection(data)
        subjects = Subjects.of(collection, self.tags).among(self._model.classes)
        rows = self.waiting(collection) if rows is None else np.asarray(rows, np.int32)
        if rows.size and not 0 <= rows.min() <= rows.max() < len(collection):
            raise InputError(f"`rows` are places in `collection.ids`, below {len(collection)}.")
        return self._tables(self._model, collection, subjects, rows, cutoff)

    def complete(self, data: Any, cutoff: Cutoff) -> Iterator[pl.DataFrame]:
        """`stream` for what the resources that `fit` learned from are missing.

        The model has learned that they lack it, so each fifth gets scorers that never saw it.
        """
        collection = self._collection(data)
        training = self._training(collection)
        subjects = training.subjects
        if subjects.classes != self._model.classes:
            raise InputError("`complete` takes the data that this indexer was fitted on.")
        for held, retriever in training.without_folds(folds.FOLDS, folds.FOLDS):
            model = replace(self._model, space=training.space, retriever=retriever)
            yield from self._tables(model, collection, subjects, subjects.rows[held], cutoff)

    def waiting(self, collection: Collection) -> np.ndarray:
        """The numbers of the resources that have no subject, or no tag but statuses."""
        everyone = np.arange(len(collection), dtype=np.int32)
        return np.delete(everyone, Subjects.of(self._collection(collection), self.tags).rows)

    def cutoff(
        self,
        limit: int | None = None,
        threshold: float | None = None,
        precision: float | None = None,
    ) -> Cutoff:
        """A `precision` becomes the threshold that kept it on held-out resources, if any did."""
        if precision is not None and not 0 < precision < 1:
            raise InputError(f"The precision must lie between 0 and 1, not {precision}.")
        if precision:
            threshold = max(float(self._record.thresholds(precision)[0]), threshold or 0)
        return Cutoff(limit, threshold)

    def answer(self, evidence: Evidence, cutoff: Cutoff, explain: bool = False) -> Answers:
        """Classes, which go by their place in `categories`; probabilities; and reasons."""
        return self._model.answer(evidence, cutoff, explain)

    def suggest(
        self,
        evidence: Evidence,
        limit: int | None = None,
        threshold: float | None = None,
        explain: bool = True,
    ) -> list[list[SubjectSuggestion]]:
        """Each resource's suggestions, best first. The quick way for a few resources."""
        answers = self.answer(evidence, Cutoff(limit, threshold), explain)
        because, paths = map(str, answers.reasons), self._model.classes
        return [
            [
                SubjectSuggestion(paths[c], chance, next(because, ""))
                for c, chance in zip(classes.tolist(), chances.tolist(), strict=True)
                if chance
            ]
            for classes, chances in zip(answers.classes, answers.probabilities, strict=True)
        ]

    def validate(self, data: Any) -> IndexingEvaluation:
        """Score these settings on the data's `fold` column, or on what `fit` holds out."""
        collection = data if isinstance(data, Collection) else read(data)
        if not self.tags and not len(collection.filed):
            raise InputError(no_categories(collection))
        subjects = Subjects.of(collection, self.tags)
        if given := folds.given_folds(collection, subjects.rows):
            self.remarks = _remarks(collection, subjects)
            return cross_validate(collection, subjects, *given, self.language, self.seed)
        if not self.fit(collection).validation.resources:
            raise InputError("Every subject in use is deprecated, so there is nothing to score.")
        return self.validation

    def evaluate(self, data: Any) -> IndexingEvaluation:
        """Score the trained model on resources that have subjects, less any it has learned from."""
        collection = self._collection(data)
        subjects = Subjects.of(collection, self.tags).among(self._model.classes)
        if not len(subjects.rows):
            raise InputError(
                f"No resource has any of {self.scheme.title}, so there is nothing to score the "
                "model on. Add a file that has them."
            )

        self.remarks = _remarks(collection, subjects)

        def score(rows: np.ndarray) -> tuple[np.ndarray, ...]:
            evidence = evidence_of(collection, rows, self.tags)
            new = unlearned(collection.keys.gather(rows), evidence, self._fingerprints)
            answers = self.answer(evidence, Cutoff(DEPTH))
            return rows[new], answers.classes[new, :DEPTH], answers.probabilities[new, :DEPTH]

        found = parallel_map(score, batches(subjects.rows))
        rows, classes, chances = map(np.concatenate, zip(*found, strict=True))
        protocol = saved_model_protocol(len(subjects.rows), len(rows))
        truth, thresholds = subjects.of_resources(rows), thresholds_of(self._record)
        return IndexingEvaluation.of(
            truth, classes, chances, subjects.classes, self.scheme, protocol, thresholds
        )

    def save(self, path: PathLike) -> None:
        content = {
            "settings": {"tags": self.tags, "seed": self.seed},
            "scheme": [self.scheme.name, self.scheme.state()],
            "depth": self.depth,
            "resources": self.resources,
            "validation": vars(self.validation),
            "record": vars(self._record),
            "fingerprints": self._fingerprints,
            "model": self._model.state(),
        }
        archive.save(path, KIND, (), content)

    @classmethod
    def load(cls, path: PathLike) -> "Indexer":
        def build(content: dict[str, Any]) -> Indexer:
            loaded, (name, state) = cls(**content["settings"]), content["scheme"]
            loaded.scheme = TagScheme() if loaded.tags else SCHEMES[name](**state)
            loaded.depth, loaded.resources = content["depth"], content["resources"]
            loaded.validation = IndexingEvaluation(**content["validation"])
            loaded._record = TrackRecord(**content["record"])
            loaded._fingerprints = content["fingerprints"]
            loaded._model = SubjectModel.restore(content["model"], loaded.scheme)
            return loaded

        try:
            return archive.load(path, KIND, (), build)
        except InputError as error:
            if archive.kind_of(path) != "model":
                raise
            fix = "Give it to `tagshelf classify`, or train another with --job index or --job tag."
            raise InputError(f"{path} gives each resource one category. {fix}") from error

    def __getattr__(self, name: str) -> Any:
        if name in ("_model", "_record", "scheme", "depth", "validation", "categories"):
            raise AttributeError("This indexer has not been trained: call fit or load first.")
        raise AttributeError(f"'Indexer' object has no attribute {name!r}")

    def _training(self, collection: Collection) -> SubjectTraining:
        subjects = Subjects.of(collection, self.tags).with_listed(collection.depth)
        if not subjects.classes:
            raise InputError(
                "No resource has a tag, other than a status such as to-read. Tag some, or give a "
                "list of tags to `tagshelf index --scheme`."
                if self.tags
                else no_categories(collection)
            )
        self.remarks = _remarks(collection, subjects)
        return SubjectTraining(collection, subjects, self.language, self.seed)

    def _collection(self, data: Any) -> Collection:
        """The data, read and narrowed as the training data was."""
        if not isinstance(data, Collection):
            data = read(data) if self.tags else read(data, scheme=self.scheme, depth=self.depth)
        if not self.tags:
            check_scheme(self.scheme, self.depth, data)
        return narrowed(data, self._model.space)

    def _tables(
        self,
        model: SubjectModel,
        collection: Collection,
        subjects: Subjects,
        rows: np.ndarray,
        cutoff: Cutoff,
    ) -> Iterator[pl.DataFrame]:
        def tabulate(some: np.ndarray) -> tuple[int, pl.DataFrame]:
            evidence = evidence_of(collection, some, self.tags)
            answers = model.answer(evidence, cutoff, True, subjects.of_resources(some))
            return len(some), self._table(answers, collection, some)

        with progress.task("Suggesting", len(rows)) as advance:
            for done, table in parallel_map(tabulate, batches(rows)):
                advance(done)
                yield table

    def _table(self, answers: Answers, collection: Collection, rows: np.ndarray) -> pl.DataFrame:
        given = np.nonzero(answers.probabilities)
        rows, paths = rows[given[0]], [self._model.classes[c] for c in answers.classes[given]]
        cells, labels = (
            pl.Series(list(map(word, paths)), dtype=pl.String)
            for word in (self.scheme.format, self.scheme.caption)
        )
        columns = [
            collection.ids.gather(rows).alias("resource"),
            cells.alias("tag" if self.tags else "category"),
            pl.Series("confidence", shown(answers.probabilities[given])),
            *([] if self.tags else [labels.alias("label")]),
            collection.titles(rows),
            pl.Series("because", list(map(str, answers.reasons)), pl.String),
            *([collection.detail("file", rows)] if collection.ids_need_files else []),
            pl.Series("row", rows),
        ]
        return pl.DataFrame(columns)


def _remarks(collection: Collection, subjects: Subjects) -> list[str]:
    scheme = subjects.scheme
    if not isinstance(scheme, Vocabulary):
        return []
    used = map(tuple, collection.categories["category"].unique().to_list())
    if not (old := sorted(map(scheme.caption, filter(scheme.is_deprecated, used)))):
        return []
    kind = "Deprecated subjects in use, which are never suggested or scored"
    return [f"{kind}: {len(old):,}, such as {old[0]!r}."]
