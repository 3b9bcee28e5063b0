"""The default: every scorer that pays on data of this size, under learned votes."""

import re
from dataclasses import dataclass

from tagshelf.core.errors import InputError
from tagshelf.features.bags import GRAMS, TAG_WORDS, TAGS, TEXT, WORDS, Bags
from tagshelf.features.block import Block
from tagshelf.features.encoder import ENGLISH, choose_encoder
from tagshelf.features.space import Space
from tagshelf.features.status import is_status
from tagshelf.folksonomy.collection import Collection
from tagshelf.learning.scorers import SCORERS
from tagshelf.learning.scorers.base import Learner, Problem
from tagshelf.learning.scorers.members import DENSE_CLASSES, MOST_DENSE
from tagshelf.learning.voting import LearnedVotes
from tagshelf.taxonomy import LCC, Category, Dewey, Paths

MOST_NONZEROS = 20_000_000  # past this, resources keep only their commonest tags
MOST_TERMS = 400_000  # of a block, where the solver sets no lower limit
MOST_BLOCKS = 4  # of one member: tags, their words, text and grams
MOST_WORDS_FOR_GRAMS = 2_000_000  # nonzeros; each word makes about five grams
SHORT = 100  # distinct words a resource; with more, grams add time and no accuracy
FEW_LABELS = 500  # with more, folders' bare names add nothing
ENOUGH_LABELS = 10_000  # with more, neither descriptions nor the encoder repay their time
MOST_ENCODED = 30_000  # resources, which take a minute or two
MOST_LISTED = 5_000  # categories; of a larger scheme, only those in use are suggested


@dataclass(frozen=True)
class DefaultDesign:
    encoder: str | None = None  # a name, a folder or "none"; None uses the usual one where it pays
    described: bool = True

    voting = LearnedVotes()
    semi_supervised = False

    def most_tags(self, examples: int) -> int:
        return max(MOST_NONZEROS // examples, 30)

    def topics(self, collection: Collection) -> dict[Category, list[str]]:
        if not self.described or len(collection.filed) > ENOUGH_LABELS:
            return {}
        topics = listed_topics(collection)
        if len(topics) > MOST_LISTED and not len(collection.filed):
            raise InputError(
                f"Nothing is filed, and {collection.scheme.title} has {len(topics):,} categories: "
                f"the limit for that is {MOST_LISTED:,}. Use fewer levels, with --depth."
            )
        if not topics and len(collection.filed) > FEW_LABELS:
            return {}
        used = map(tuple, collection.categories["category"].unique().to_list())
        own = {path: _topics(collection, path) for path in used}
        return own | (topics if len(topics) <= MOST_LISTED else {})

    def shape(self, space: Space, collection: Collection, categories: list[Category]) -> list[str]:
        # `categories` are described only while labels are few, when chance would tie `owned` to
        # some class. Among links, though, `kindle` is a subject, and a folder may be "Wishlist".
        scheme = collection.scheme
        of_subjects = not isinstance(scheme, Paths) or collection.kind == "books"
        statuses = map(is_status, map(scheme.caption, categories))
        space.drops_statuses = bool(categories) and of_subjects and not any(statuses)
        pays = len(collection.filed) <= ENOUGH_LABELS and len(collection) <= MOST_ENCODED
        space.encoder, remarks = choose_encoder(self.encoder, space.analyzer.languages, pays)
        if not space.encoder and not len(collection.filed):
            if isinstance(scheme, Dewey | LCC) and space.analyzer.languages[0] != "en":
                remarks.append(
                    f"{collection.scheme.title} is described in English, and this collection is "
                    "not, so expect many wrong answers. File some, or give a multilingual "
                    "--encoder."
                )
            elif not pays:
                remarks.append(
                    f"Past {MOST_ENCODED:,} resources, words alone are matched. "
                    f"--encoder {ENGLISH} takes longer, and is right more often."
                )
        return remarks

    def fit_blocks(self, space: Space, bags: Bags, collection: Collection, n_classes: int) -> None:
        """The filed resources decide which blocks can be learned, if there are any."""
        judged = len(collection.filed) or len(bags.evidence)
        names = [n for n in (TAGS, TAG_WORDS, TEXT, WORDS) if bags[n].counts.indptr[judged]]
        if not (TAG_WORDS in names and TEXT in names):  # either alone is the same as WORDS
            names = [name for name in names if name in (TAGS, WORDS)]
        if not names:
            raise InputError(
                f"The {'filed ' * bool(len(collection.filed))}resources have neither tags nor text "
                "to learn from, other than statuses such as to-read. Check that their ids match "
                "those in the other files."
            )
        words = bags[WORDS].counts
        short = words.nnz <= MOST_WORDS_FOR_GRAMS and words.indptr[judged] <= SHORT * judged
        if WORDS in names and short and len(collection.filed):
            names.append(GRAMS)
        dense = 0 < n_classes <= DENSE_CLASSES
        most = MOST_DENSE // MOST_BLOCKS // n_classes if dense else MOST_TERMS
        space.blocks = {name: Block().fit(bags[name], most) for name in names}

    def learners(self, problem: Problem) -> list[Learner]:
        return [learner for scorer in SCORERS for learner in scorer.learners(problem)]


def listed_topics(collection: Collection) -> dict[Category, list[str]]:
    """The scheme's own categories at the depth in use, each with the topics of all below it."""
    scheme, depth = collection.scheme, collection.depth
    topics: dict[Category, list[str]] = {}
    for path in scheme.known():
        if scheme.is_class(scheme.format(path[:depth]), depth):
            topics.setdefault(path[:depth], []).extend(_topics(collection, path))
    return {path: list(dict.fromkeys(own)) for path, own in topics.items()}


def _topics(collection: Collection, path: Category) -> list[str]:
    """A folder's name means little without its parent's: Art/History is not Science/History."""
    caption, *others = collection.scheme.describe(path)
    if not isinstance(collection.scheme, Paths):
        return [caption, *others]
    parts = (part.strip() for description in others for part in re.split(r"[;,]", description))
    return [" ".join(path[-2:]), *filter(None, parts)]
