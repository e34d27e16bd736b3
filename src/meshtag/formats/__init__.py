"""Reading citations from files, and writing them back with their headings."""

from meshtag.formats.decisions import reviewed_headings
from meshtag.formats.json.corpus import corpus_line
from meshtag.formats.packing import pack, unpack
from meshtag.formats.plain import from_text
from meshtag.formats.reading import read
from meshtag.formats.record import text_used
from meshtag.formats.registry import INPUTS, OUTPUTS, Format, output_format
from meshtag.formats.writing import output_file, write, write_corpus

__all__ = [
    "INPUTS",
    "OUTPUTS",
    "Format",
    "corpus_line",
    "from_text",
    "output_file",
    "output_format",
    "pack",
    "read",
    "reviewed_headings",
    "text_used",
    "unpack",
    "write",
    "write_corpus",
]
