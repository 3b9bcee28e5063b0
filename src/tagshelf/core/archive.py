"""Saved models and profiles: a zip of versioned JSON and NumPy arrays, with no pickle."""

import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import scipy.sparse as sp

from tagshelf.core.errors import InputError
from tagshelf.core.files import PRIVATE, PathLike, atomic_write

T = TypeVar("T")
Migration = Callable[[dict[str, Any]], None]  # changes the content in place
MANIFEST = "manifest.json"
MAX_BYTES = 16 << 30  # unpacked
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
    MemoryError,
    OSError,
)


def save(
    path: PathLike, kind: str, migrations: Sequence[Migration], content: dict[str, Any]
) -> None:
    """Write `content`, which is JSON with arrays anywhere in it. Same content, same bytes."""
    with atomic_write(path, PRIVATE) as file, zipfile.ZipFile(file, "w") as archive:

        def set_aside(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if sp.issparse(value):
                return {"$sparse": packed(value)}
            name = f"{len(archive.filelist)}.npy"
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {"$array": name}

        manifest = {"kind": kind, "version": len(migrations) + 1, "content": content}
        text = json.dumps(manifest, default=set_aside, separators=(",", ":"))
        # Terms shrink to a third. Weights hardly do, and would only take longer to load.
        archive.writestr(zipfile.ZipInfo(MANIFEST), text, zipfile.ZIP_DEFLATED, 1)


def kind_of(path: PathLike) -> str | None:
    """What a saved file says it holds, or None if it is not one of ours."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as manifest:
            first = manifest.read(100).partition(b",")[0]  # the rest may be megabytes
            return str(json.loads(first + b"}")["kind"])
    except _DAMAGE:
        return None


def load(
    path: PathLike, kind: str, migrations: Sequence[Migration], build: Callable[[dict[str, Any]], T]
) -> T:
    """Read what `save` wrote, and hand it to `build`, whose complaints also count as damage.

    The first of the `migrations` turns format 1 into 2, and the last gives the present format.
    """
    with open(path, "rb") as file:  # noqa: PTH123 - a missing file is no damage
        try:
            return build(_content(zipfile.ZipFile(file), str(path), kind, migrations))
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{path} is damaged, or is not a tagshelf {kind} ({error}). "
                "Restore a copy, or make it again."
            ) from error


def packed(matrix: sp.csr_array) -> list[Any]:
    """The arguments of `sparse`, in the smallest types that lose nothing."""
    with np.errstate(over="ignore"):
        half = matrix.data.astype(np.float16)
    return [
        half if np.array_equal(half, matrix.data) else matrix.data,
        matrix.indices.astype(np.min_scalar_type(matrix.shape[1])),
        matrix.indptr.astype(np.min_scalar_type(matrix.nnz)),
        matrix.shape,
    ]


def sparse(data: Any, indices: Any, indptr: Any, shape: Sequence[int]) -> sp.csr_array:
    cells = data.astype(np.float32), indices.astype(np.int32), indptr.astype(np.int32)
    matrix = sp.csr_array(cells, tuple(shape))
    matrix.check_format()  # SciPy's loops trust the indices, and a wrong one would crash them
    return matrix


def _content(
    archive: zipfile.ZipFile, name: str, kind: str, migrations: Sequence[Migration]
) -> dict[str, Any]:
    version = len(migrations) + 1
    if sum(member.file_size for member in archive.filelist) > MAX_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_BYTES >> 30} GB.")
    text = archive.read(MANIFEST)
    manifest = json.loads(text)
    if manifest["kind"] != kind:
        raise InputError(f"{name} holds a {manifest['kind']}, and a {kind} is needed here.")
    if manifest["version"] > version:
        raise InputError(
            f"{name} was saved by a newer tagshelf (format {manifest['version']}; this one reads "
            f"up to {version}). Upgrade tagshelf."
        )

    def fetch(node: dict[str, Any]) -> Any:
        if node.keys() == {"$sparse"}:
            return sparse(*node["$sparse"])
        if node.keys() != {"$array"}:
            return node
        with archive.open(node["$array"]) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    content: dict[str, Any] = json.loads(text, object_hook=fetch)["content"]
    for migrate in migrations[manifest["version"] - 1 :]:
        migrate(content)
    return content
