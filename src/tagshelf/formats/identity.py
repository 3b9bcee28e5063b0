"""The keys on which files join: books by ISBN-13, papers by DOI, pages by address."""

import re
from collections import Counter
from hashlib import blake2b

import polars as pl

_ISBN = re.compile(r"(?<![\w.])(?:97[89][- ]?(?:\d[- ]?){9}\d|(?:\d-?){6,9}[\dX])(?!\w|\.\d*[1-9])")
_DASHES = re.compile("[‐‑–]")
ROUNDED = r"(?i)^\d[.,]?\d*E\+?\d+$|^97[89]\d{5}0{5}$"  # by a spreadsheet
_TRACKING = (
    "utm_[a-z_]*|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|mc_cid|mc_eid"
    "|mkt_tok|_hsenc|_hsmi|_ga|_gl|ref_src|pk_campaign|pk_kwd|wt\\.mc_id|wt_mc|xtor"
)
_ADDRESS = (
    r"(?s)^(?:(?i:https?:)?//(?<host>[^/?#\s]+)|(?<bare>[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}(?::\d+)?))"
    r"(?<path>/[^?#]*)?(?:\?(?<query>[^#]*))?(?<fragment>#.*)?$"
)


def isbn13(cell: str) -> str | None:
    """The first ISBN in a cell whose check digit holds, as 13 digits."""
    for found in _ISBN.findall(_DASHES.sub("-", cell.upper().replace("ISBN", " "))):
        digits = found.replace("-", "").replace(" ", "").zfill(10)
        if len(digits) == 13:
            if digits[-1] == _check_digit(digits[:12]) and not digits.endswith("00000"):
                return digits
        elif len(set(digits)) > 1:  # 0000000000 and 9999999999 are placeholders
            values = (10 if digit == "X" else int(digit) for digit in digits)
            if sum(place * value for place, value in enumerate(values, 1)) % 11 == 0:
                return f"978{digits[:9]}{_check_digit('978' + digits[:9])}"
    return None


def _check_digit(digits: str) -> str:
    return str(-(sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10)


def isbn_keys(cells: pl.Series) -> pl.Series:
    distinct = cells.drop_nulls().unique()
    keys = pl.Series([isbn13(cell) for cell in distinct], dtype=pl.String)
    return "isbn:" + cells.replace_strict(distinct, keys, default=None, return_dtype=pl.String)


def doi_keys(cells: pl.Series) -> pl.Series:
    found = cells.str.to_lowercase().str.replace_all("%2f", "/").str.extract(r"(10\.\d{4,9}/\S+)")
    return "doi:" + found.str.strip_chars_end(".,;/")


def url_keys(cells: pl.Series) -> pl.Series:
    """Addresses less their scheme, trailing slash and tracking parameters; null if not absolute."""
    query = ("&" + pl.col("query")).str.replace_all(f"(?i)&(?:{_TRACKING})=[^&]*", "")
    host = pl.coalesce("host", "bare").str.to_lowercase().str.replace(r":(80|443)$", "")
    page = host + pl.concat_str(
        pl.col("path").str.strip_chars_end("/"),
        query.str.strip_chars("&").str.replace("^(.)", "?$1"),
        pl.col("fragment").str.replace(f"(?i)^#(?:(?:{_TRACKING})=.*)?$", ""),
        ignore_nulls=True,
    ).fill_null("")
    cell = pl.col("cell")
    other = pl.when(cell.str.contains(r"^[A-Za-z][\w+.-]+:\S")).then(cell)  # file:, ftp:, mailto:
    parts = cells.str.extract_groups(_ADDRESS).struct.unnest().with_columns(cell=cells)
    return parts.select("url:" + pl.coalesce(page, other)).to_series()


KEYS = {"isbn": isbn_keys, "doi": doi_keys, "url": url_keys}  # the strongest first


class Identities:
    """Names the records of one reading, and remembers which names mean the same resource."""

    def __init__(self) -> None:
        self.numbered: set[str] = set()  # the files whose records have ids of their own
        self._taken: Counter[str] = Counter()
        self._links: list[pl.DataFrame] = []

    def keys(self, rows: pl.DataFrame, file: str) -> pl.Series:
        """Each row's strongest key, or null. Its address then stands for that key as well."""
        found = pl.DataFrame(
            {name: make(rows[name]) for name, make in KEYS.items() if name in rows}
        )
        if not found.width:
            return pl.repeat(None, rows.height, dtype=pl.String, eager=True)
        keys = found.select(pl.coalesce(pl.all())).to_series()
        if "url" in found and found.width > 1:
            self.link(found["url"], keys, file)
        return keys

    def own_keys(self, format: str, ids: pl.Series, titles: pl.Series) -> pl.Series:
        """Keys that a newer export gives again, and that no two records ever share."""
        keys = []
        for own, title in zip(ids.fill_null(""), titles.fill_null(""), strict=True):
            key = f"record:{format}:{own}:{blake2b(title.encode(), digest_size=4).hexdigest()}"
            self._taken[key] += 1
            keys.append(key if self._taken[key] == 1 else f"{key}:{self._taken[key]}")
        return pl.Series(keys, dtype=pl.String)

    def link(self, names: pl.Series, keys: pl.Series, file: str) -> None:
        pairs = pl.DataFrame({"name": names, "key": keys}).filter(pl.col("name") != pl.col("key"))
        self._links.append(pairs.unique().with_columns(file=pl.lit(file)))

    def aliases(self) -> pl.DataFrame | None:
        """Names and the keys that they stand for. Where a file is not one to one, neither joins."""
        if not self._links:
            return None
        name, key = pl.col("name"), pl.col("key")
        links = pl.concat(self._links).unique().with_columns(page=name.str.starts_with("url:"))
        links = links.filter(pl.struct("key", "file", "page").is_unique())
        pages = links.filter("page").unique(["name", "key"]).filter(name.is_unique())
        links = links.with_columns(key.replace(pages["name"], pages["key"]))
        return links.select(name, key).unique().filter(name.is_unique())
