"""Which linear models the default ensemble trains, and how much work and room each may take."""

from dataclasses import dataclass, replace

from tagshelf.features.bags import GRAMS, TAG_WORDS, TAGS, TEXT, WORDS
from tagshelf.learning.labels import ancestors
from tagshelf.learning.scorers.base import Problem

CRAMMER_SINGER = "1-step-mSVM"  # the thesis's name for it
SHORTLIST_SVM, CENTROID, BAYES, PRIOR = "shortlist svm", "centroid", "naive Bayes", "prior"
LESSER = 0.7  # the weight of text and letter runs beside tags: half, in squares
WORK = 60_000_000  # nonzeros visited in all fits, with a surcharge for many classes
ESSENTIAL = 5  # members that are trained whatever the work
FEWEST_PASSES = 2  # in an ensemble, more change the weights and hardly the answers
PASSES_WORK = 1_000_000  # a fit that takes less than this for a pass may make more of them
DENSE_CLASSES = 1_000  # past this, no weights are held for every feature and class
MOST_DENSE = 100_000_000  # features times classes
MOST_WEIGHTS = 3_600_000  # of all members, at 4 bytes each in a model file,
CLASS_WEIGHTS = 100  # but each member may have so many for a class


@dataclass(frozen=True)
class Parameters:
    algorithm: str  # one of the thesis's SVMs, or of those above; PRIOR is the classes' sizes
    blocks: dict[str, float]  # how much each counts
    C: float = 1.0
    level: int | None = None  # learn the classes' ancestors at this level instead
    tolerance: float = 0.4  # an ensemble gains nothing from LIBLINEAR's 0.1, which takes longer
    rescale: bool = True  # to vectors of length one on average, so that C keeps its meaning
    passes: int = 1000  # over the resources, at most
    most_weights: int | None = None  # with a limit, they are also kept at half precision


def default_members(problem: Problem) -> list[Parameters]:
    """Members that err differently, the most useful first, as far as they fit in WORK."""
    vectors, classes = problem.vectors, problem.labels.classes
    members: list[tuple[Parameters, int]] = []
    work, fits = 0.0, len(problem.folds) + 1
    for place, member in enumerate(_wanted(problem) if classes else []):
        planes = int(ancestors(classes, member.level).max()) + 1
        if member.algorithm == CRAMMER_SINGER:
            a_pass = sum(vectors[name].nnz for name in member.blocks) * (1 + planes / 100)
            cost = fits * a_pass * max(member.C, 1) ** 0.5
            if place >= ESSENTIAL and work + cost > WORK:
                continue
            work += cost
            width = sum(vectors[name].shape[1] for name in member.blocks)
            if planes > DENSE_CLASSES or planes * width > MOST_DENSE:
                member = Parameters(SHORTLIST_SVM, member.blocks, 2, member.level)
            else:
                passes = max(int(PASSES_WORK / max(a_pass, 1000)), FEWEST_PASSES)
                member = replace(member, passes=passes)
        if (member, planes) not in members and (member.blocks or member.algorithm == PRIOR):
            members.append((member, planes))
    share = MOST_WEIGHTS // max(len(members) - 1, 1)
    return [replace(m, most_weights=max(share, CLASS_WEIGHTS * planes)) for m, planes in members]


def _wanted(problem: Problem) -> list[Parameters]:
    def present(blocks: dict[str, float]) -> dict[str, float]:
        return {name: weight for name, weight in blocks.items() if name in problem.vectors}

    classes = problem.labels.classes
    tags = present({TAGS: 1, TAG_WORDS if TEXT in problem.vectors else WORDS: 1})
    plain = tags | present({TEXT: LESSER})
    rich = plain | present({GRAMS: LESSER})
    depth = max(map(len, classes))
    levels = [
        n for n in range(depth - 1, 0, -1) if 1 < ancestors(classes, n).max() + 1 < len(classes)
    ]
    return [
        Parameters(PRIOR, {}),
        Parameters(CRAMMER_SINGER, rich, 0.7),
        Parameters(CENTROID, rich),
        Parameters(BAYES, rich),
        Parameters(CRAMMER_SINGER, present({WORDS: 1, GRAMS: 1})),  # what tags teach serves text
        *(Parameters(CRAMMER_SINGER, plain, 1, level) for level in levels[-2:]),
        Parameters(CRAMMER_SINGER, present({TEXT: 1})),
        Parameters(CRAMMER_SINGER, tags, 3),
        Parameters(CRAMMER_SINGER, plain, 0.2),
        Parameters(CRAMMER_SINGER, plain, 3),
    ]
