"""Cutting BibTeX into blocks, so that memory stays flat and a damaged entry costs only itself."""

import logging
import re
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from bibtexparser import model
from bibtexparser.splitter import Splitter

from meshtag.formats import limits
from meshtag.formats.source import InputFile

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # we report faults ourselves

_START = re.compile(r"[ \t]*@[A-Za-z]+[ \t]*[{(]")
_SEAM = re.compile(r"(?<=,\})(?=@[A-Za-z]+\{)")  # IEEE Xplore starts an entry on the line that ends the last
_KEYLESS = re.compile(r"\A(\s*@(?!string|comment|preamble)[a-z]+\s*\{)(?=\s*[\w-]+\s*=)", re.IGNORECASE)
_BRACE = re.compile(r"(?<!\\)[{}]")
_AT = "\ufeff"  # hides an @ inside a block from the parser; no text from a source has one
_LOOK_AHEAD = 50  # lines inside one block that look like the start of another


class _Chunk(NamedTuple):
    """The text from a line that starts as a block does to the next such line."""

    line: int
    text: str
    depths: Sequence[int]  # after each brace


def _chunks(source: InputFile) -> Iterator[_Chunk]:
    def chunk() -> _Chunk:
        text = "".join(parts)
        return _Chunk(
            start, text, array("i", accumulate(1 if b[0] == "{" else -1 for b in _BRACE.finditer(text)))
        )

    parts: list[str] = []
    start, size = 1, 0
    for number, part in ((n, part) for n, line in source.lines() for part in _SEAM.split(f"{line}\n")):
        if _START.match(part) and parts:
            yield chunk()
            parts, start, size = [], number, 0
        parts.append(part)
        size += len(part)
        source.check_size(size, start)
    if parts:
        yield chunk()


def _closed_block(chunks: deque[_Chunk]) -> tuple[int, str] | None:
    """How many chunks the first block takes if its braces close, and their text with its inner @ hidden."""
    depth = braces = 0
    for count, chunk in enumerate(chunks, 1):
        if -depth in chunk.depths:
            text = "".join(chunk.text for chunk in islice(chunks, count))
            end = next(islice(_BRACE.finditer(text), braces + chunk.depths.index(-depth), None)).end()
            at = text.index("@") + 1
            return count, text[:at] + text[at:end].replace("@", _AT) + text[end:]
        if not (depth := depth + sum(chunk.depths[-1:])):
            break
        braces += len(chunk.depths)
    return None


def _parsed(text: str) -> list[model.Block]:
    found = Splitter(_KEYLESS.sub(r"\1,", text)).split().blocks
    return [getattr(block, "ignore_error_block", None) or block for block in found]  # as for a repeated field


def _restored(block: model.Block) -> model.Block:
    if isinstance(block, model.Entry):
        block.key = block.key.replace(_AT, "@")
        for field in block.fields:
            field.key, field.value = field.key.replace(_AT, "@"), field.value.replace(_AT, "@")
    elif isinstance(block, model.String):
        block.value = block.value.replace(_AT, "@")
    return block


def blocks(source: InputFile) -> Iterator[tuple[int, str, model.Block | None]]:
    """Each block's line, text and parsed form, which is None for the text above the first."""
    chunks = _chunks(source)
    ahead = deque(islice(chunks, _LOOK_AHEAD))
    while ahead:
        start, text, depths = ahead[0]
        count, found = 1, None
        if not _START.match(text):
            yield from [(start, text.strip(), None)] * bool(text.strip())
        elif max(depths, default=0) > limits.NESTING:
            source.skip(limits.TOO_DEEP, start)
        else:
            if closed := _closed_block(ahead):
                count, found = closed[0], _parsed(closed[1])
            if not found or isinstance(found[0], model.ParsingFailedBlock):
                count, found = 1, _parsed(text)
        for block in found or ():
            line = start + (block.start_line or 0)
            if not isinstance(block, model.ParsingFailedBlock):
                yield line, (block.raw or "").replace(_AT, "@").strip(), _restored(block)
            elif len(ahead) == count and not text.rstrip().endswith("}"):
                raise source.truncated(line)
            else:
                source.skip("bad BibTeX: a brace, quote, comma or = is missing in this entry", line)
        for _ in range(count):
            ahead.popleft()
        ahead.extend(islice(chunks, count))
