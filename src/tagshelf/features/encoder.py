"""Sentence vectors from a pretrained transformer, on ONNX Runtime.

Only the model's own files are ever downloaded. No text leaves the machine.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import platformdirs

from tagshelf.core import progress
from tagshelf.core.errors import InputError
from tagshelf.core.files import PRIVATE, atomic_write
from tagshelf.core.threads import parallel_map

ENGLISH = "Xenova/all-MiniLM-L6-v2"  # 23 MB, Apache-2.0
NONE = "none"
MOST_TOKENS = 96  # time grows with them, and the start of a text says most
REMEMBERED = 60_000  # vectors: tags repeat, and validation and review meet each resource again
WORTH_KEEPING = 1_000  # topics
_LONGEST = 12 * MOST_TOKENS  # characters, which surely fill those tokens
_MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_CHUNK = 32  # texts that a thread takes at once


class EncoderUnavailable(InputError):
    pass


class Encoder:
    """A model of the sentence-transformers kind, whose tokens' states are averaged."""

    def __init__(self, name: str, model: Path, tokenizer: Path) -> None:
        # It reports to Microsoft as it is imported, before its own switch can be reached.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.name = name
        digest = hashlib.sha256(tokenizer.read_bytes())
        with model.open("rb") as file:
            self.sha256 = hashlib.file_digest(file, lambda: digest).hexdigest()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            settings = Tokenizer.from_file(str(tokenizer))
            settings.padding, settings.truncation = None, Truncation(MOST_TOKENS)
            self._tokenizer = settings.compile()
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.width = len(self._vector("a"))
            self._remembered = lru_cache(REMEMBERED)(self._vector)
        except Exception as error:  # both libraries raise plain exceptions
            cause = str(error).splitlines()[0][:200]
            raise EncoderUnavailable(
                f"The encoder in {model.parent} is damaged, or of another kind ({cause})."
            ) from error

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, width), each of length one; all zeros for an empty text."""

        def encode(chunk: Sequence[str]) -> list[np.ndarray]:
            return [self._remembered(text[:_LONGEST]) for text in chunk]

        chunks = [texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK)]
        done = parallel_map(encode, chunks) if len(chunks) > 1 else map(encode, chunks)
        if len(chunks) > 4:
            done = progress.track(done, "Encoding", len(chunks))
        return np.array(list(chain.from_iterable(done)), np.float32).reshape(-1, self.width)

    def encode_scheme(self, topics: Sequence[str]) -> np.ndarray:
        """`encode`, kept on disk where the texts are many: Dewey's are the same on every run."""
        if len(topics) < WORTH_KEEPING:
            return self.encode(topics)
        name = hashlib.sha256("\n".join([self.sha256, *topics]).encode()).hexdigest()
        path = platformdirs.user_cache_path("tagshelf") / f"{name}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path), np.float32)
        vectors = self.encode(topics).astype(np.float16)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path, PRIVATE) as file:
                np.save(file, vectors)
        return vectors.astype(np.float32)

    def state(self) -> dict[str, str]:
        return {"name": self.name, "sha256": self.sha256}

    @staticmethod
    def restore(state: dict[str, str], name: str | None = None) -> "Encoder":
        """The very encoder that was saved, from its old place or from `name`."""
        fix = (
            f"The model needs the encoder {state['name']}, as it was in training. Run this once "
            "online, give a copy with --encoder FOLDER, or train again."
        )
        try:
            encoder = open_encoder(name or state["name"])
        except EncoderUnavailable as error:
            raise EncoderUnavailable(f"{error} {fix}") from error
        if encoder.sha256 != state["sha256"]:
            raise EncoderUnavailable(f"The encoder {encoder.name} has other files. {fix}")
        return encoder

    def _vector(self, text: str) -> np.ndarray:
        """One at a time: in a batch, a quantised model's vectors depend on their neighbours."""
        if not text:
            return np.zeros(self.width, np.float32)
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        mean = states[0].mean(axis=0) if states.ndim == 3 else states[0]
        return np.asarray(mean / np.linalg.norm(mean))


@cache
def open_encoder(name: str) -> Encoder:
    """From a folder, or by its name on the Hugging Face hub, which is downloaded once."""
    if (folder := Path(name)).is_dir():
        models = [folder / file for file in _MODELS if (folder / file).is_file()]
        if not models or not (folder / _TOKENIZER).is_file():
            raise EncoderUnavailable(f"The folder {name} lacks {_TOKENIZER} or onnx/model.onnx.")
        return Encoder(str(folder.resolve()), models[0], folder / _TOKENIZER)
    return Encoder(name, _download(name, _MODELS), _download(name, [_TOKENIZER]))


def _download(name: str, choices: Sequence[str]) -> Path:
    """The first of these files that is in the cache, or else that the hub has."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    for cached in True, False:
        for file in choices:
            try:
                if not cached:  # one try: with no network, a download retries for 23 seconds
                    get_hf_file_metadata(hf_hub_url(name, file))
                return Path(hf_hub_download(name, file, local_files_only=cached))
            except Exception as error:  # the hub's, the network's or the disk's
                if not cached and not isinstance(error, errors.RemoteEntryNotFoundError):
                    cause = (str(error) or type(error).__name__).splitlines()[0][:200].rstrip(".")
                    if isinstance(error, errors.OfflineModeIsEnabled):
                        cause = "HF_HUB_OFFLINE is set"
                    raise EncoderUnavailable(
                        f"The encoder {name} is not a folder, and could not be downloaded from "
                        f"huggingface.co ({cause})."
                    ) from error
    raise EncoderUnavailable(f"The encoder {name} has no {choices[-1]}.")


def choose_encoder(
    name: str | None, languages: Sequence[str], pays: bool
) -> tuple[Encoder | None, list[str]]:
    """The one that was asked for, or else the English one where it suits; and any remark."""
    name = name or os.environ.get("TAGSHELF_ENCODER")
    if name:
        return None if name == NONE else open_encoder(name), []
    if not pays or languages[0] != "en":
        return None, []
    try:
        return open_encoder(ENGLISH), []
    except EncoderUnavailable as error:
        return None, [f"{error} Going on with words alone, which are right less often."]
