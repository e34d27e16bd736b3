"""The body sites that words and headings stand for, as `scripts/body_sites.py` derives them from MeSH."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from meshtag.arrays import Array, find_all_sorted
from meshtag.errors import InputError
from meshtag.mesh import Vocabulary

FILE = Path(__file__).parents[3] / "data" / "body-sites.safetensors"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class SiteTable:
    """A term is a site and a frame: "Hepatic Stellate Cells" is the liver and the words "stellate cell".

    Namesakes are headings that have terms of the same frame. Site 0 and word 0 are padding.
    """

    uis: Array  # the headings' UIs, as the bytes of one text
    named: Array  # by heading: the sites in its name
    implied: Array  # by heading: those, and the sites in its ancestors' names
    words: Array  # sorted values of `Tokens.word`
    word_sites: Array  # 0 for a word that is only in frames
    frames: Array  # by frame: the places of its words
    term_headings: Array  # sorted
    term_sites: Array
    term_frames: Array

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_file(path)
        if (version := arrays.pop("format_version")[0]) > FORMAT_VERSION:
            raise InputError(path, f"format {version} of the body sites needs a newer meshtag")
        return cls(**arrays)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        path.write_bytes(save(arrays | {"format_version": np.array([FORMAT_VERSION], np.int32)}))

    @cached_property
    def sites(self) -> int:
        return int(self.word_sites.max()) + 1

    def descriptors(self, vocabulary: Vocabulary) -> Array:
        """Each heading's number in the vocabulary, or -1."""
        numbers = vocabulary.numbers
        return np.array([numbers.get(ui, -1) for ui in self.uis.tobytes().decode().split()], np.intp)

    def terms_of(self, headings: Array) -> tuple[Array, Array]:
        """The terms of these headings, and for each the place of its heading among them."""
        return find_all_sorted(self.term_headings, headings.astype(self.term_headings.dtype))

    def terms_like(self, terms: Array) -> tuple[Array, Array]:
        """The terms that share a frame with one of these, and for each the place of that one among them."""
        order, frames = self._by_frame
        found, sources = find_all_sorted(frames, self.term_frames[terms])
        return order[found], sources

    @cached_property
    def _by_frame(self) -> tuple[Array, Array]:
        order = np.argsort(self.term_frames, kind="stable")
        return order, self.term_frames[order]


@cache
def bundled_sites() -> SiteTable:
    return SiteTable.load(FILE)
