"""Where a set's files come from, and on what terms."""

from dataclasses import dataclass
from pathlib import Path

import httpx

from tagshelf.core.files import atomic_write


class Unavailable(Exception):
    """Why a set cannot be built."""


@dataclass(frozen=True)
class Source:
    name: str  # of its folder among the source files
    credit: str
    terms: str | None  # None where they are unstated: then nothing is downloaded


def github(repository, commit, path):
    return f"https://github.com/{repository}/raw/{commit}/{path}"


@dataclass
class Files:
    """One source's files in a folder, which are downloaded when missing if that is allowed."""

    source: Source
    folder: Path
    download: bool

    def get(self, address, name=None):
        path = self.folder / self.source.name / (name or address.rsplit("/", 1)[1])
        if path.exists():
            return path
        if not self.source.terms:
            raise Unavailable(
                "its terms are unstated, so it is not downloaded. If you may use it, save "
                f"{address} as DIR/{self.source.name}/{path.name} and give --from DIR."
            )
        if not self.download:
            raise Unavailable(f"{path} is missing. It comes from {address}.")
        print(f"  Downloading {address}", flush=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with httpx.stream("GET", address, follow_redirects=True, timeout=120) as response:
                response.raise_for_status()
                with atomic_write(path) as file:
                    file.writelines(response.iter_bytes())
        except httpx.HTTPError as error:
            raise Unavailable(
                f"{address} could not be downloaded ({str(error).splitlines()[0]}). "
                f"If it has moved, save it as {path} and run this again."
            ) from error
        return path
