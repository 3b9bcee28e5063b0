"""What every study is given, and what it gives back."""

from dataclasses import dataclass, field

import polars as pl
from scipy.special import stdtrit


@dataclass(frozen=True)
class Plan:
    sizes: tuple[int, ...] = ()  # ascending; none leaves them to the study
    runs: int | None = None
    seed: int = 0
    C: float | None = 1.0  # of the thesis's SVMs; None chooses it within each training set


@dataclass(frozen=True)
class Comparison:
    """Some of a study's rows, as one plot and table: `measure` for each `method` along `x`."""

    title: str
    rows: pl.DataFrame
    baseline: str | None = None  # the method that the others are paired with
    measure: str = "accuracy"
    x: str = "size"  # a column of numbers, or of names
    x_label: str = "Training resources"
    log_x: bool = False
    unit: str = "run"  # rows that share it are averaged first; spread and pairs are over it
    note: str = ""
    rival: str | None = None  # a second method to pair them with

    def summary(self, baseline: str | None = None) -> pl.DataFrame:
        """For each method and x: `mean`, `deviation` and `n`; and the mean `difference` from the
        baseline within each unit, with the half-width `interval` of its 95% t interval."""
        keys = ["method", self.x, self.unit]
        values = self.rows.group_by(keys, maintain_order=True).agg(
            value=pl.col(self.measure).cast(pl.Float64).mean()
        )
        base = values.filter(pl.col("method") == (baseline or self.baseline or "")).drop("method")
        value, gain = pl.col("value"), pl.col("value") - pl.col("value_base")
        table = (
            values.join(base, on=keys[1:], how="left", suffix="_base", maintain_order="left")
            .group_by(keys[:2], maintain_order=True)
            .agg(
                mean=value.mean(),
                deviation=value.std(),
                n=value.count(),
                difference=gain.mean(),
                interval=gain.std() / gain.count().sqrt(),
                pairs=gain.count(),
            )
        )
        t = stdtrit(table["pairs"].to_numpy() - 1.0, 0.975)
        return table.with_columns(interval=table["interval"] * pl.Series(t)).drop("pairs")


@dataclass(frozen=True)
class Table:
    """A further result, written as `name`.csv. The report shows its first rows."""

    name: str
    title: str
    rows: pl.DataFrame
    note: str = ""


@dataclass(frozen=True)
class Outcome:
    title: str
    protocol: str  # what was done, in a few sentences
    results: pl.DataFrame  # a row per run: `method`, `size`, `run`, `accuracy` and its own columns
    comparisons: list[Comparison]
    notes: list[str] = field(default_factory=list)  # what was left out or stood in, and why
    tables: list[Table] = field(default_factory=list)
