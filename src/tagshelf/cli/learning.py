"""The options that choose how a model learns, and what it says when it has."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from tagshelf.classify.method import CHOICES, Method
from tagshelf.cli import options
from tagshelf.cli.terminal import counted, say

if TYPE_CHECKING:
    from tagshelf.classify.classifier import Classifier
    from tagshelf.folksonomy.collection import Collection
    from tagshelf.index.indexer import Indexer

WRITE_BACK_PRECISION = 0.9


def _choice(
    flag: str, name: str, help: str, **more: Any
) -> Callable[[options.Command], options.Command]:
    choices = CHOICES[name]
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(
        flag, name, type=kind, metavar="NAME", help=f"{help}: {', '.join(choices)}.", **more
    )


def _cost(_: click.Context, __: click.Parameter, given: str) -> float | None:
    try:
        return None if given == "auto" else click.FloatRange(0, math.inf, True, True)(given)
    except click.BadParameter:
        raise click.BadParameter(f"{given!r} is neither auto nor a number above 0.") from None


cost = click.option(
    "--cost", "C", default="1", callback=_cost, metavar="C|auto", help="The SVM's cost."
)
_THESIS = {
    "svm": _choice(
        "--method",
        "svm",
        "This and the next nine options choose a method of the thesis, in place of the "
        "self-tuning default",
    ),
    "sources": _choice(
        "--source", "sources", "What to learn from; several make a committee", multiple=True
    ),
    "representation": _choice("--representation", "representation", "Of tags"),
    "top_k": click.option(
        "--top-k", type=click.IntRange(1), metavar="K", help="Use each resource's K commonest tags."
    ),
    "weighting": _choice("--weighting", "weighting", "Of tags"),
    "unit": click.option("--unit/--no-unit", default=True, help="Scale vectors to length one."),
    "C": cost,
    "stem": click.option("--stem/--no-stem", default=True, help="Stem the words of text."),
    "min_df": click.option(
        "--min-df", type=float, metavar="SHARE", help="Drop words in a smaller share of the texts."
    ),
    "committee": _choice("--committee", "committee", "Whose largest margin scales a member's"),
}
_merge = click.option(
    "--merge-tags", is_flag=True, help="Merge tags that look like variants or synonyms."
)
model = click.option("--model", metavar="MODEL", help="Use a model saved by `tagshelf train`.")


job = click.option(
    "--job",
    type=click.Choice(["classify", "index", "tag"]),
    help="One category for each resource, several subjects, or tags. The default is index where "
    "a fifth of the filed resources have several categories, outside Dewey and LCC.",
)


@dataclass
class Make:
    """Loads the model that it is given, or else makes a new one as the options say."""

    seed: int
    language: str | None
    encoder: str | None = None
    merge_tags: bool = False
    method: dict[str, Any] = field(default_factory=dict)  # the thesis's options that were given

    def __call__(self, path: str | None) -> "Classifier":
        from tagshelf.classify.classifier import Classifier

        if path:
            self._check_loading()
            return Classifier.load(path, self.encoder)
        return Classifier(
            Method(**self.method) if self.method else None,
            merge_tags=self.merge_tags,
            seed=self.seed,
            language=self.language,
            encoder=self.encoder,
        )

    def indexer(self, path: str | None, job: str | None) -> "Indexer":
        from tagshelf.index.indexer import Indexer

        if not path:
            if self._classifies:
                raise click.UsageError(
                    "--merge-tags and the thesis's methods work only with --job classify."
                )
            return Indexer(
                tags=job == "tag", seed=self.seed, language=self.language, encoder=self.encoder
            )
        self._check_loading()
        indexer = Indexer.load(path)
        if job and job != (own := "tag" if indexer.tags else "index"):
            raise click.UsageError(
                f"{path} was trained with --job {own}. Train another with --job {job}."
            )
        return indexer

    def saved(self, path: str, job: str | None = None) -> "Classifier | Indexer":
        """Whichever kind the file holds, unless a `job` is asked for."""
        from tagshelf.core.archive import kind_of
        from tagshelf.index import KIND

        indexes = job != "classify" if job else kind_of(path) == KIND
        return self.indexer(path, job) if indexes else self(path)

    def for_job(self, job: str | None, collection: "Collection") -> "Classifier | Indexer":
        """A new one for the `job`, or for the job that the collection calls for."""
        from tagshelf.index.subjects import has_several

        if not job and not self._classifies and has_several(collection):
            job = "index"
            say(
                "Many resources have several categories, so the job is index. --job classify "
                "learns one for each."
            )
        return self.indexer(None, job) if job in ("index", "tag") else self(None)

    @property
    def _classifies(self) -> bool:
        return bool(self.method or self.merge_tags)

    def _check_loading(self) -> None:
        if self._classifies or self.language:
            raise click.UsageError(
                "A saved model has its own method and language. "
                "Give those options to `tagshelf train`."
            )


def indexes(command: options.Command) -> options.Command:
    """Give a command the options that every job has, as one argument `make`."""

    @functools.wraps(command)
    def gather(seed: int, language: str | None, **arguments: Any) -> None:
        command(make=Make(seed, language), **arguments)

    return options.with_options(gather, [options.language, options.seed])


def learns(command: options.Command) -> options.Command:
    """`indexes`, and the options that only a classifier has."""

    @functools.wraps(command)
    def gather(make: Make, encoder: str | None, merge_tags: bool, **arguments: Any) -> None:
        source = click.get_current_context().get_parameter_source
        values = {name: arguments.pop(name) for name in _THESIS}
        given = {
            name: value
            for name, value in values.items()
            if source(name) is not ParameterSource.DEFAULT
        }
        command(
            make=replace(make, encoder=encoder, merge_tags=merge_tags, method=given), **arguments
        )

    return indexes(options.with_options(gather, [options.encoder, _merge, *_THESIS.values()]))


def vocabulary_code(command: options.Command) -> options.Command:
    """One more way to read the `data` of a command."""

    @click.option(
        "--vocabulary-code",
        "code",
        metavar="CODE",
        help="What stands for the vocabulary in MARC's subfield 2, such as yso/fin or gnd. It is "
        "taken from the records.",
    )
    @functools.wraps(command)
    def gather(data: options.Data, code: str | None, **arguments: Any) -> None:
        data.options["vocabulary_code"] = code
        command(data=data, **arguments)

    return gather


def read_for(data: options.Data, learner: "Classifier | Indexer", trained: bool) -> "Collection":
    """The data, under the scheme of a model that is trained."""
    from tagshelf.index.subjects import TagScheme
    from tagshelf.learning.labels import check_scheme

    if not trained or isinstance(learner.scheme, TagScheme):
        return data.read()
    collection = data.read(scheme=learner.scheme, depth=learner.depth)
    check_scheme(learner.scheme, learner.depth, collection)
    return collection


def with_scheme(classifier: "Classifier", collection: "Collection") -> "Collection":
    """The collection, under a scheme that is found for it if it has none."""
    collection, remarks = classifier.with_scheme(collection)
    for remark in remarks:
        say(remark)
    return collection


def say_indexed(indexer: "Indexer") -> None:
    noun, held = "tag" if indexer.tags else "subject", indexer.validation
    _say_remarks(indexer, indexer.languages)
    used = sum(size > 0 for size in indexer.categories.values())
    named = len(indexer.categories) - used
    if not used:
        say(f"Going by the labels of {counted(named, noun)}.")
        return
    learned = f"Learned {counted(used, noun)} from {counted(indexer.resources, 'resource')}"
    learned += f", and {named:,} more from their labels." if named else "."
    say(
        f"{learned} For {held.resources:,} held out, the first suggestion was right for "
        f"{held.measures['Precision@1']:.0%}, and F1@5 was {held.measures['F1@5']:.3f}."
    )


def _say_remarks(learner: "Classifier | Indexer", languages: tuple[str, ...]) -> None:
    for remark in learner.remarks:
        say(remark)
    if languages != ("en",) and not learner.language:
        say(f"The language seems to be {', '.join(languages)}. --language overrides that.")


def say_learned(classifier: "Classifier") -> None:
    summary, held = classifier.summary, classifier.validation
    _say_remarks(classifier, summary.languages)
    if merges := summary.merges:
        some = ", ".join(f"{tag} into {into}" for tag, into in list(merges.items())[:5])
        say(
            f"Merged {counted(len(merges), 'tag')}, such as {some}. `tagshelf merges` lists them "
            "all."
        )
    used = sum(size > 0 for size in summary.categories.values())
    described = len(summary.categories) - used
    if not used:
        say(f"Going by the descriptions of {described:,} categories.")
        return
    learned = f"Learned {counted(used, 'category', 'categories')}"
    learned += f" from {counted(summary.resources, 'resource')}"
    learned += f", and {described:,} more from their descriptions." if described else "."
    if held.resources:
        learned += (
            f" Of {held.resources:,} held out, {held.accuracy:.0%} came out right; the largest "
            f"category alone would give {held.majority_baseline:.0%}."
        )
    say(learned)
