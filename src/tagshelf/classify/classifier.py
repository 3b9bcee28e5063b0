"""The product's main job: learn from the filed resources, and file the others."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tagshelf.classify.audit import audit
from tagshelf.classify.crossvalidation import CrossValidation
from tagshelf.classify.designs import Design
from tagshelf.classify.designs.default import DefaultDesign
from tagshelf.classify.designs.thesis import ThesisDesign
from tagshelf.classify.evaluation import Evaluation, Outcomes
from tagshelf.classify.examples import Examples, sample_of_unfiled
from tagshelf.classify.method import Method
from tagshelf.classify.migration import MIGRATIONS
from tagshelf.classify.model import Model
from tagshelf.classify.schemes import with_scheme
from tagshelf.classify.table import answer_table, named
from tagshelf.classify.training import Training
from tagshelf.core import archive, progress
from tagshelf.core.errors import InputError
from tagshelf.core.files import PathLike
from tagshelf.core.threads import cores, parallel_map
from tagshelf.features.bags import TAGS
from tagshelf.folksonomy.collection import Collection
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.folksonomy.users import only_taggers
from tagshelf.formats import read
from tagshelf.learning import folds
from tagshelf.learning.answers import Answers
from tagshelf.learning.fingerprints import fingerprints, saved_model_protocol, unlearned
from tagshelf.learning.labels import Labels, check_scheme
from tagshelf.learning.narrowing import narrowed
from tagshelf.learning.novelty import Novelty, Sketch
from tagshelf.learning.reasons import telling_terms
from tagshelf.taxonomy import SCHEMES, Category, Scheme

KIND = "model"
BATCH_MARGINS = 4_000_000  # resources times classes that are scored at once


class Suggestion(NamedTuple):
    categories: list[tuple[Category, float]]  # best first; none if nothing is known
    because: str


class Summary(NamedTuple):
    """What a trained classifier has learned."""

    categories: dict[Category, float]  # how many resources taught each; 0 if it is only described
    languages: tuple[str, ...]
    encoder: str | None
    merges: dict[str, str]
    tags: list[str]  # that it knows
    taggers: tuple[Any, str, float] | None  # whose tags count, if not everyone's

    @property
    def resources(self) -> int:
        return round(sum(self.categories.values()))


class Classifier:
    """Files resources under a taxonomy.

    With no `method` it learns from the scheme's descriptions and from whatever is filed, and tunes
    itself. `language` is detected, and `encoder` chosen, unless given. Wherever a method takes
    `data`, that is a collection, or anything that `read` accepts.
    """

    scheme: Scheme
    depth: int | None
    validation: Evaluation  # on resources held out while training
    _model: Model

    def __init__(
        self,
        method: Method | None = None,
        *,
        merge_tags: bool = False,
        seed: int = 0,
        language: str | None = None,
        encoder: str | None = None,
    ) -> None:
        if not isinstance(method, Method | None):
            raise TypeError(f"Give a Method, as in Classifier(Method({method!r})).")
        if method and encoder not in (None, "none"):
            raise InputError("The thesis's methods use no encoder. Leave out --encoder.")
        self.method, self.merge_tags, self.seed = method, merge_tags, seed
        self.language, self.encoder = language, encoder
        self.remarks: list[str] = []  # what the user should hear about the last fit

    @property
    def design(self) -> Design:
        return ThesisDesign(self.method) if self.method else DefaultDesign(self.encoder)

    def fit(self, data: Any, workers: int | None = None) -> "Classifier":
        """Learn from the filed resources, on `workers` threads or else on all cores."""
        collection, remarks = self.with_scheme(_untrained(data))
        examples = self._examples(collection)
        self.remarks = remarks + self.remarks
        training, outcomes = Training(examples, workers=workers), Outcomes()
        self._model, answers, held_out = training.model()
        self._model.watch_for_strangers(*(Sketch.of(*sample) for sample in examples.samples))
        self.scheme, self.depth = collection.scheme, collection.depth
        self._taggers = collection.chosen_taggers
        self._telling = telling_terms(self._model.ensemble.committee, training.problem)
        keys = collection.keys.gather(examples.rows)
        self._fingerprints: np.ndarray | None = np.unique(
            fingerprints(keys, examples.evidence)[: len(examples.labels)]
        )
        outcomes.add(examples.labels.paths(held_out), answers, self._model)
        protocol = folds.described("validation while training", training.kept_apart)
        self.validation = Evaluation.of(outcomes, self.scheme, protocol)
        return self

    def with_scheme(self, collection: Collection) -> tuple[Collection, list[str]]:
        """The collection under the scheme that `fit` would choose if it has none, and remarks."""
        if self.method:
            return collection, []
        return with_scheme(collection, self.language, self.encoder, self.seed)

    @property
    def summary(self) -> Summary:
        model, space = self._model, self._model.space
        return Summary(
            dict(zip(model.classes, model.sizes.tolist(), strict=True)),
            space.analyzer.languages,
            space.encoder.name if space.encoder else None,
            space.merges,
            space.blocks[TAGS].terms if TAGS in space.blocks else [],
            self._taggers,
        )

    def predict(
        self, data: Any, rows: np.ndarray | None = None, precision: float | None = None
    ) -> pl.DataFrame:
        """A row for each unfiled resource, or for each of the resource numbers `rows`.

        With a `precision`, each is filed at the deepest level that keeps it, or left for review.
        """
        return pl.concat(self.stream(data, rows, precision))

    def stream(
        self,
        data: Any,
        rows: np.ndarray | None = None,
        precision: float | None = None,
        *,
        least: float = 0,
        details: bool = False,
        novelty: Novelty | None = None,
    ) -> Iterator[pl.DataFrame]:
        """`predict`, a batch at a time.

        Answers with less confidence than `least` are left. `details` adds what a `Tally` counts.
        `novelty` is that of the whole pile, where `data` is only a part of it.
        """
        if precision is not None and not 0 < precision < 1:
            raise InputError(
                f"The precision must lie between 0 and 1, as in 0.95, not {precision}."
            )
        collection = self._collection(data)
        rows = _chosen(collection, rows)
        if precision and not novelty:
            novelty = self.novelty(collection, rows)

        def file(batch: tuple[np.ndarray, Evidence]) -> pl.DataFrame:
            some, evidence = batch
            answers = self.answer(evidence, explain=True, novelty=novelty)
            table = answer_table(answers, self._model, self.scheme, precision, least, details)
            return named(table, collection, some)

        with progress.task("Filing", len(rows)) as advance:
            for table in parallel_map(file, self._batches(collection, rows)):
                advance(table.height)
                yield table

    def novelty(self, data: Any, rows: np.ndarray | None = None) -> Novelty:
        """How the unfiled resources, or those of them among `rows`, differ from the learned ones.

        `data` may also be evidence.
        """
        if isinstance(data, Evidence):
            return self._model.compare(data, {})
        collection = self._collection(data)
        pile = np.intersect1d(collection.unfiled, _chosen(collection, rows))
        pile = pile[sample_of_unfiled(len(pile), DefaultDesign(), self.seed)]
        evidence = collection.evidence(pile, self._model.space.trim)
        return self._model.compare(evidence, folds.families(collection, pile, evidence))

    def answer(
        self, evidence: Evidence, explain: bool = False, novelty: Novelty | None = None
    ) -> Answers:
        """Classes, probabilities and reasons. Classes go by their place in `summary.categories`."""
        return self._model.answer(evidence, explain, novelty)

    def answers(
        self, data: Any, novelty: Novelty | None = None
    ) -> Iterator[tuple[np.ndarray, Answers]]:
        """`answer` for the unfiled resources: a batch at a time, with its resources' numbers."""
        collection = self._collection(data)
        for rows, evidence in self._batches(collection, collection.unfiled):
            yield rows, self.answer(evidence, novelty=novelty)

    def thresholds(self, precision: float) -> np.ndarray:
        """By stratum, the confidence that an answer at full depth needs to keep this precision."""
        return self._model.thresholds(precision)[:, 0]

    def table(self, answers: Answers, precision: float | None = None) -> pl.DataFrame:
        """Explained answers in `predict`'s columns, without ids and titles."""
        return answer_table(answers, self._model, self.scheme, precision)

    def suggest(self, evidence: Evidence, limit: int = 5, explain: bool = True) -> list[Suggestion]:
        """The likeliest categories, 20 at most. The quick way for a few resources."""
        answers, found = self.answer(evidence, explain), []
        for i, known in enumerate(answers.known.tolist()):
            paths = map(self._model.classes.__getitem__, answers.classes[i, :limit].tolist())
            ranked = list(zip(paths, answers.probabilities[i, :limit].tolist(), strict=True))
            because = str(answers.reasons[i]) if explain else ""
            found.append(Suggestion(ranked, because) if known and ranked else Suggestion([], ""))
        return found

    def explain(self, data: Any, rows: np.ndarray | None = None) -> pl.DataFrame:
        """What each tag and word added to its resource's best category, over the average one."""
        collection, tables = self._collection(data), []
        for some, evidence in self._batches(collection, _chosen(collection, rows)):
            found = self._model.contributions(evidence)
            table = pl.DataFrame(
                {
                    "resource": collection.ids.gather(some[found.row]),
                    "kind": pl.Series(["word", "tag"]).gather((found.term < found.n_tags) * 1),
                    "term": pl.Series(found.names, dtype=pl.String).gather(found.term),
                    "weight": found.weight,
                }
            )
            tables.append(table[np.lexsort((-found.weight, found.row))])
        return pl.concat(tables)

    def telling_tags(self, most: int = 8) -> pl.DataFrame:
        """`category`, `label`, `tag` and `weight` of the tags that say most for each category."""
        rows = [
            (self.scheme.format(path), self.scheme.caption(path), tag, weight)
            for path, tags in zip(self._model.classes, self._telling, strict=True)
            for tag, weight in tags[:most]
        ]
        schema = dict.fromkeys(["category", "label", "tag"], pl.String) | {"weight": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row")

    def evaluate(self, data: Any) -> Evaluation:
        """Score the trained model on filed resources, less any that it has learned from."""
        collection, outcomes = self._collection(data), Outcomes()
        self.check_scheme(collection)
        if not len(collection.filed):
            raise InputError(
                f"No resource is filed under {self.scheme.title}, so there is nothing to score "
                "the model on. Add a file that has categories."
            )
        labels, learned = Labels.of(collection), self._fingerprints
        for rows, evidence in self._batches(collection, collection.filed):
            if learned is not None:
                trimmed = replace(evidence, counts=self._model.space.trim(evidence.counts))
                new = unlearned(collection.keys.gather(rows), trimmed, learned)
                rows, evidence = rows[new], evidence.take(new)
            truth = labels.paths(collection.filed.searchsorted(rows))
            outcomes.add(truth, self.answer(evidence), self._model)
        protocol = saved_model_protocol(len(collection.filed), len(outcomes.truth))
        if learned is None:
            protocol += " (a model from tagshelf 0.1.0 cannot tell which it learned from)"
        return Evaluation.of(outcomes, self.scheme, protocol)

    def check_scheme(self, collection: Collection) -> None:
        """Refuse a collection whose categories were not read as the model writes them."""
        check_scheme(self.scheme, self.depth, collection)

    def cross_validate(self, data: Any) -> Evaluation:
        """Score these settings: learning, votes and calibration are redone without each fold."""
        collection, outcomes = _untrained(data), Outcomes()
        validation = CrossValidation.of(examples := self._examples(collection), collection)
        for model, rows in validation.models():
            answers = model.answer(examples.evidence.take(rows))
            outcomes.add(examples.labels.paths(rows), answers, model)
        return Evaluation.of(outcomes, collection.scheme, validation.protocol)

    def audit(self, data: Any, confidence: float = 0.8) -> pl.DataFrame:
        """Filed resources that an out-of-fold model puts elsewhere this surely, surest first.

        The columns are `predict`'s, with `filed` for the present categories, the resource's number
        as `row`, and the `telling_tags` that `because` names.
        """
        collection = _untrained(data)
        return audit(self._examples(collection), collection, confidence)

    def save(self, path: PathLike) -> None:
        content = {
            "settings": {"merge_tags": self.merge_tags, "seed": self.seed},
            "method": self.method and asdict(self.method),
            "scheme": [self.scheme.name, self.scheme.state()],
            "depth": self.depth,
            "taggers": self._taggers,
            "validation": self.validation.as_dict(),
            "telling": self._telling,
            "fingerprints": self._fingerprints,
            "model": self._model.state(),
        }
        archive.save(path, KIND, MIGRATIONS, content)

    @classmethod
    def load(cls, path: PathLike, encoder: str | None = None) -> "Classifier":
        """`encoder` says where the model's encoder is, if not where it was in training."""

        def build(content: dict[str, Any]) -> Classifier:
            method = content["method"] and Method(**content["method"])
            loaded, (name, state) = cls(method, **content["settings"]), content["scheme"]
            loaded.scheme, loaded.depth = SCHEMES[name](**state), content["depth"]
            loaded.validation = Evaluation(**content["validation"])
            loaded._model = Model.restore(content["model"], encoder)
            loaded._taggers = content["taggers"] and tuple(content["taggers"])
            loaded._telling, loaded._fingerprints = content["telling"], content["fingerprints"]
            return loaded

        return archive.load(path, KIND, MIGRATIONS, build)

    def __getattr__(self, name: str) -> Any:
        if name in ("_model", "summary", "scheme", "depth", "validation"):
            raise AttributeError("This classifier has not been trained: call fit or load first.")
        raise AttributeError(f"'Classifier' object has no attribute {name!r}")

    def _collection(self, data: Any) -> Collection:
        """The data, read and narrowed as the training data was."""
        if not isinstance(data, Collection):
            data = read(data, scheme=self.scheme, depth=self.depth)
        collection = narrowed(data, self._model.space)
        if self._taggers and not collection.chosen_taggers and len(collection.users) > 1:
            return only_taggers(collection, *self._taggers)
        return collection

    def _examples(self, collection: Collection) -> Examples:
        examples = Examples.of(collection, self.design, self.merge_tags, self.language, self.seed)
        self.remarks = examples.remarks
        return examples

    def _batches(
        self, collection: Collection, rows: np.ndarray
    ) -> Iterator[tuple[np.ndarray, Evidence]]:
        """At least one, though it may be empty."""
        if self.design.voting.by_batch or not len(rows):
            yield rows, collection.evidence(rows)
        else:
            most = max(BATCH_MARGINS // max(len(self._model.classes), 100), 100)
            each_core = max(len(rows) // cores() + 1, 1000)
            yield from collection.batches(rows, min(most, each_core))


def _untrained(data: Any) -> Collection:
    return data if isinstance(data, Collection) else read(data)


def _chosen(collection: Collection, rows: np.ndarray | None) -> np.ndarray:
    rows = collection.unfiled if rows is None else np.asarray(rows)
    if rows.size and (
        rows.dtype.kind not in "iu" or not 0 <= rows.min() <= rows.max() < len(collection)
    ):
        raise InputError(f"`rows` are places in `collection.ids`, from 0 to {len(collection) - 1}.")
    return rows.astype(np.int32, copy=False)
