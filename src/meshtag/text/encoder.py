"""A pretrained sentence encoder, run by ONNX Runtime."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from meshtag.arrays import Array, batched
from meshtag.errors import InputError, MeshtagError, needs_extra

_TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class Source:
    """An encoder's ONNX file, in a Hugging Face repository or a local folder, with `tokenizer.json` at its top."""

    name: str
    file: str
    revision: str | None = None
    checksum: str | None = None  # SHA-256 of the ONNX file followed by the tokenizer's


MINILM = Source(
    "Xenova/all-MiniLM-L6-v2",
    "onnx/model_quantized.onnx",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "6ea94d8f890e7e0ec326cd8e75eacdcbed9611a0c3d7cbff4e5eac08969213a8",
)


def _fetch(source: Source, file: str) -> Path:
    """A file of the encoder. The network is used only if no earlier call has fetched it."""
    if Path(source.name).is_dir():
        return Path(source.name, file)
    with needs_extra("accurate"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(source.name, file, revision=source.revision)
        return Path(
            cached
            if isinstance(cached, str)
            else hf_hub_download(source.name, file, revision=source.revision)
        )
    except Exception as error:  # the client's errors share no base class
        cause = str(error).strip().splitlines()[0]
        raise MeshtagError(f"cannot download {file} of the encoder {source.name}: {cause}") from error


class Encoder:
    """Gives each text the normalised mean of its token vectors. `source` is pinned to what was loaded."""

    def __init__(self, source: Source) -> None:
        with needs_extra("accurate"):
            import onnxruntime
            from tokenizers import Tokenizer

        model, tokenizer = _fetch(source, source.file), _fetch(source, _TOKENIZER)
        try:
            checksum = hashlib.sha256(model.read_bytes() + tokenizer.read_bytes()).hexdigest()
        except OSError as error:
            raise InputError(error.filename, error.strerror or "unreadable") from error
        if source.checksum not in (None, checksum):
            raise InputError(
                model, "not the encoder that the model was trained with; delete it to fetch it anew"
            )
        # The client keeps a repository's files in a folder named after their commit.
        revision = None if Path(source.name).is_dir() else tokenizer.parent.name
        self.source = Source(source.name, source.file, revision, checksum)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise bare exceptions
            raise InputError(model, f"not a usable encoder: {str(error).splitlines()[0]}") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def encode(self, text: str, length: int) -> Array:
        """Encode the first `length` tokens. One text a call: a quantised model's output depends on its batch."""
        ids = self._tokenizer.encode(text[: 20 * length].encode(errors="replace").decode()).ids
        tokens = np.array([ids[:-1][: length - 1] + ids[-1:]], np.int64)
        given = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        vector: Array = (mean / np.linalg.norm(mean)).astype(np.float16)
        return vector

    def encode_each(self, texts: Sequence[str], length: int) -> Array:
        return np.array([self.encode(text, length) for text in texts], np.float32)

    def encode_all(
        self, texts: Sequence[str], length: int, jobs: int, advance: Callable[[int], None]
    ) -> Array:
        """Encode training texts, through a cache in the user's cache folder that spares a second run the work."""
        folder = user_cache_path("meshtag", ensure_exists=True)
        vectors: list[Array] = []
        with (
            closing(sqlite3.connect(folder / "encodings-1.sqlite", timeout=60)) as cache,
            ThreadPoolExecutor(jobs) as pool,
        ):
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            for group in batched(texts, 128):
                keys = [
                    hashlib.sha256(f"{self.source.checksum} {length} {text}".encode()).digest()
                    for text in group
                ]
                known = dict(
                    cache.execute(f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(keys))})", keys)
                )
                missing = {key: text for key, text in zip(keys, group, strict=True) if key not in known}
                encoded = pool.map(lambda text: self.encode(text, length).tobytes(), missing.values())
                fresh = dict(zip(missing, encoded, strict=True))
                with cache:
                    cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", fresh.items())
                known |= fresh
                vectors += [np.frombuffer(known[key], np.float16) for key in keys]
                advance(len(group))
        return np.array(vectors, np.float32)
