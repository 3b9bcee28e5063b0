"""What one run of `classify` did, for its summary and its report."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from tagshelf.classify.table import BLANK, DETAILS, STRANGER, UNKNOWN, UNSURE

MOST_KEPT = 100_000  # rows, the least sure; a page with more would not open


@dataclass
class Tally:
    precision: float | None = None
    checked: int = 0  # filed resources that the model was tested on
    keep: bool = False  # the rows themselves, for a report
    rows: int = 0
    filed: int = 0
    strangers: int = 0  # filed or not
    left: Counter[str] = field(default_factory=Counter)  # those not filed, by status
    _confidence: float = 0  # summed
    _kept: list[pl.DataFrame] = field(default_factory=list)

    def watch(self, tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """Count the rows of `Classifier.stream`, and pass them on without their details."""
        for table in tables:
            self.rows += table.height
            self.filed += table["category"].count()
            self.strangers += int((table["status"] == STRANGER).sum())
            left = table.filter(pl.col("category").is_null())["status"]
            self.left.update(dict(left.value_counts().rows()))
            self._confidence += float(table["confidence"].sum())
            if self.keep:
                self._kept.append(table)
                if sum(map(len, self._kept)) > 2 * MOST_KEPT:
                    self._kept = [self.least_sure()]
            yield table.drop(DETAILS)

    @property
    def expected(self) -> float:
        """The share of the filed answers that should be right."""
        return min(self._confidence / max(self.filed, 1), 0.99)

    def least_sure(self) -> pl.DataFrame:
        """The unfiled first."""
        return pl.concat(self._kept).sort("confidence", maintain_order=True).head(MOST_KEPT)

    def sentences(self) -> list[str]:
        if not self.rows:
            return ["Every resource is filed already. `tagshelf audit` looks for misfiled ones."]
        first = f"Filed {self.filed:,} of {self.rows:,} resource{'s' * (self.rows != 1)}"
        if not self.filed:
            lines = [f"{first}."]
        elif self.checked:
            lines = [f"{first}, and expects about {self.expected:.0%} of those to be right."]
        else:
            lines = [
                f"{first}. Their mean confidence is {self.expected:.0%}, but nothing filed can "
                "confirm them, so take each as a suggestion."
            ]
        if self.left[UNSURE]:
            why = f"to keep a precision of {self.precision}" if self.precision else "as doubtful"
            lines.append(f"Left {self.left[UNSURE]:,} for review, {why}.")
        if self.strangers:
            left = self.left[STRANGER]
            if self.strangers == 1:
                verb, homes = "is", "a category that is"
                fate = "it is left unfiled" if left else "no label vouches for it"
            else:
                verb, homes = "are", "categories that are"
                held = f"{left:,} of them {'is' if left == 1 else 'are'} left unfiled"
                fate = held if left else "no label vouches for them"
            lines.append(
                f"{self.strangers:,} {verb} unlike the filed resources, and may belong in {homes} "
                f"not in use yet; {fate}."
            )
        if unknown := self.left[UNKNOWN] + self.left[BLANK]:
            lines.append(f"{unknown:,} had no tag or word to go by.")
        return lines
