"""What held-out resources teach: each member's vote, and how far to trust the committee."""

import numpy as np

from tagshelf.classify.confidence import Calibration, shortlist
from tagshelf.classify.labels import Labels
from tagshelf.classify.members import Recipe
from tagshelf.classify.precision import TrackRecord, Tree
from tagshelf.classify.situations import KINDS, RICH, Footing
from tagshelf.classify.votes import learned_votes
from tagshelf.features.block import Cells
from tagshelf.features.space import Space, Vectors
from tagshelf.features.weighting import per_cell

ENOUGH = 300  # real resources in a situation, beyond which no made-up ones are added
FEWEST = 10


class Version:
    """Some held-out resources, as they are or lacking something."""

    def __init__(
        self, rows: np.ndarray, cells: dict[str, Cells], space: Space, thinned: bool = False
    ) -> None:
        self.rows, self.thinned, self._cells = rows, thinned, cells
        self.vectors = space.matrices(cells)

    def footing(self, filed: Vectors, fold: np.ndarray) -> Footing:
        """How familiar each resource was to the members that did not learn from its fold."""
        footing = Footing(np.zeros(len(self.rows), int), *np.zeros((2, len(self.rows))))
        for number in np.unique(fold[self.rows]):
            rows, blocks = np.flatnonzero(fold[self.rows] == number), {}
            for name, cells in self._cells.items():
                block, met = filed[name], np.zeros(filed[name].shape[1] + 1, bool)
                learned = np.pad(fold != number, (0, block.shape[0] - len(fold)))
                met[block.indices[per_cell(block, learned)]] = True
                blocks[name] = cells.values[rows], met[cells.features]
            for name, values in vars(Footing.of(blocks)).items():
                getattr(footing, name)[rows] = values
        return footing


class HeldOut:
    """All versions' resources, one after another; the first version is the real one."""

    def __init__(
        self,
        recipes: list[Recipe],
        labels: Labels,
        versions: list[Version],
        margins: list[np.ndarray],
        footings: list[Footing],
    ) -> None:
        self._recipes, self._classes = recipes, labels.classes
        if not versions:
            return
        sizes = [len(version.rows) for version in versions]
        self._margins = np.concatenate(margins, axis=1)  # members, resources, classes
        self._right = (
            labels.truth[np.concatenate([version.rows for version in versions])].toarray() > 0
        )
        self._footing = Footing(
            *map(np.concatenate, zip(*(vars(f).values() for f in footings), strict=True))
        )
        self._real = np.arange(sum(sizes)) < sizes[0]
        self._whole = ~np.repeat([version.thinned for version in versions], sizes)

    def votes(self) -> np.ndarray:
        """Kinds of evidence by members."""
        chosen = (self._like(self._whole & (self._footing.kind == kind)) for kind in KINDS)
        return np.stack(
            [
                learned_votes(self._margins[:, rows], self._right[rows], self._recipes)
                for rows in chosen
            ]
        )

    def as_they_are(self, votes: np.ndarray) -> tuple[np.ndarray, Footing]:
        rows = np.flatnonzero(self._real)
        return self._summed(votes, rows), self._footing.take(rows)

    def calibrate(
        self, votes: np.ndarray
    ) -> tuple[np.ndarray, list[Calibration], list[TrackRecord]]:
        """Where thin evidence begins for each kind, and each situation's calibration and record."""
        sizes = [
            self._footing.size[self._like(self._whole & (self._footing.kind == kind))]
            for kind in KINDS
        ]
        usual = np.array([np.median(size) if len(size) else 0 for size in sizes])
        thin = np.where(usual >= RICH, usual / 4, 0)
        situations, tree = self._footing.situation(thin), Tree(self._classes)
        calibrations: list[Calibration] = []
        records: list[TrackRecord] = []
        for situation in range(2 * len(KINDS)):
            kind, is_thin = situation % len(KINDS), situation >= len(KINDS)
            if is_thin and not thin[kind]:
                calibrations.append(calibrations[kind])
                records.append(records[kind])
                continue
            rows = self._like(
                (situations == situation) & (self._whole | is_thin), self._footing.kind == kind
            )
            footing = self._footing.take(rows)
            classes, margins = shortlist(self._summed(votes[[kind] * len(KINDS)], rows))
            right = np.take_along_axis(self._right[rows], classes, 1)
            calibrations.append(Calibration.fit(margins, right, footing))
            ladder = tree.climb(classes, calibrations[-1].probabilities(margins, footing))
            records.append(TrackRecord(ladder.astype(np.float32), tree.climb(classes, right) > 0))
        return thin, calibrations, records

    def _like(self, *wanted: np.ndarray) -> np.ndarray:
        """The first choice of resources that is enough to learn from; real ones if possible."""
        known = self._footing.familiar > 0
        for choice in wanted:
            if np.count_nonzero(choice & known & self._real) >= ENOUGH:
                return np.flatnonzero(choice & known & self._real)
            if np.count_nonzero(choice & known) >= FEWEST:
                return np.flatnonzero(choice & known)
        return np.flatnonzero(known & self._real)

    def _summed(self, votes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        own = votes[self._footing.kind[rows]].astype(np.float32)
        return np.asarray(
            sum(margins[rows] * own[:, [m]] for m, margins in enumerate(self._margins))
        )
