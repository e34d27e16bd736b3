"""A pretrained sentence encoder, run by ONNX Runtime."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from meshtag.arrays import Array, batched
from meshtag.errors import InputError, MeshtagError, needs_extra
from meshtag.files import writing
from meshtag.threads import map_in_order

_TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class EncoderSource:
    """An encoder's ONNX file, in a Hugging Face repository or a folder that has `tokenizer.json` too."""

    name: str
    file: str
    revision: str | None = None
    checksum: str | None = None  # SHA-256 of the ONNX file followed by the tokenizer's


MINILM = EncoderSource(
    "Xenova/all-MiniLM-L6-v2",
    "onnx/model_quantized.onnx",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "6ea94d8f890e7e0ec326cd8e75eacdcbed9611a0c3d7cbff4e5eac08969213a8",
)


def _fetch(source: EncoderSource, file: str) -> Path:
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


def _cache_file() -> Path:
    return user_cache_path("meshtag") / "encodings-1.sqlite"


def _cached(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    """The vectors that the cache holds; a user who has never trained has none."""
    found: dict[bytes, bytes] = {}
    address = f"{_cache_file().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as cache:
        for group in batched(keys, 500):
            query = f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(group))})"
            found.update(cache.execute(query, group))
    return found


class Encoder:
    """Gives each text the normalised mean of its token vectors. `source` is pinned to what was loaded."""

    def __init__(self, source: EncoderSource) -> None:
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
        self.source = EncoderSource(source.name, source.file, revision, checksum)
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

    def _encode(self, text: str, length: int) -> bytes:
        """Encode the first `length` tokens. One text a call, as a quantised model depends on its batch."""
        ids = self._tokenizer.encode(text[: 20 * length].encode(errors="replace").decode()).ids or [0]
        tokens = np.array([ids[:-1][: length - 1] + ids[-1:]], np.int64)
        given = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        return bytes((mean / max(np.linalg.norm(mean), 1e-9)).astype(np.float16))

    def encode_each(self, texts: Sequence[str], length: int) -> Array:
        """The cache is read but not written: a stack in training scores the texts that it has encoded."""
        keys = [self._key(text, length) for text in texts]
        known = _cached(keys)
        stored = (known.get(key) or self._encode(text, length) for key, text in zip(keys, texts, strict=True))
        return np.array([np.frombuffer(vector, np.float16) for vector in stored], np.float32)

    def encode_all(
        self, texts: Sequence[str], length: int, jobs: int, advance: Callable[[int], None]
    ) -> Array:
        """Encode training texts, through a file in the user's cache that spares a second run the work."""
        with writing(_cache_file()):
            _cache_file().parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(_cache_file(), timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            for group in batched(texts, 128):
                by_key = {self._key(text, length): text for text in group}
                known = _cached(list(by_key))
                missing = {key: text for key, text in by_key.items() if key not in known}
                encoded = list(map_in_order(partial(self._encode, length=length), missing.values(), jobs))
                with cache:
                    cache.executemany(
                        "INSERT OR REPLACE INTO vectors VALUES (?, ?)", zip(missing, encoded, strict=True)
                    )
                advance(len(group))
        return self.encode_each(texts, length)

    def _key(self, text: str, length: int) -> bytes:
        return hashlib.sha256(f"{self.source.checksum} {length} {text}".encode(errors="replace")).digest()
