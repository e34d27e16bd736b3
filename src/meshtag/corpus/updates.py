"""Applying PubMed's update files: which records of some XML files a later one replaces or deletes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from meshtag.arrays import Array
from meshtag.errors import InputError
from meshtag.formats.reading import files_in, opened
from meshtag.formats.recognition import recognise
from meshtag.formats.source import ReadOptions
from meshtag.formats.xml.pubmed import changes

_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d+)\.xml", re.IGNORECASE)
_CHANGE = np.dtype([("pmid", np.int64), ("version", np.int32), ("is_record", bool)])


def is_pubmed_xml(path: Path, options: ReadOptions) -> bool:
    try:
        with opened(path, options, None, None) as source:
            return (options.format or recognise(source)) == "pubmed-xml"
    except InputError:  # reading the file will report it
        return False


def pubmed_folder(folder: Path, options: ReadOptions) -> list[Path]:
    """The files of a folder that has PubMed XML, without NLM's checksums; none for any other folder."""
    paths = [path for path in files_in(folder) if path.suffix != ".md5"]
    return (
        paths if any(".xml" in path.name.lower() and is_pubmed_xml(path, options) for path in paths) else []
    )


def standing(files: Sequence[tuple[Path, str]], encoding: str | None) -> list[Array]:
    """For each file, given with its name, whether each of its records stands.

    A record stands if no later one replaces or deletes its PMID and version, and no higher version stands.
    Files that all have NLM's names are taken in NLM's order, and any others in the order given.
    """
    if not files:
        return []
    tables = [np.fromiter(_changes(path, name, encoding), _CHANGE) for path, name in files]
    numbers = [_NLM_NAME.match(Path(name).name) for _, name in files]
    ranks = [10**6 * int(n[1]) + int(n[2]) for n in numbers if n] if all(numbers) else [0] * len(files)
    sizes, every = [len(table) for table in tables], np.concatenate(tables)
    order = np.lexsort((np.repeat(ranks, sizes), every["version"], every["pmid"]))
    order = _last_of_each(order, every[["pmid", "version"]])
    stands = np.zeros(len(every), bool)
    stands[_last_of_each(order[every["is_record"][order]], every["pmid"])] = True
    parts = np.split(stands, np.cumsum(sizes)[:-1])
    return [part[table["is_record"]] for part, table in zip(parts, tables, strict=True)]


def _changes(path: Path, name: str, encoding: str | None) -> Iterator[tuple[int, int, bool]]:
    for place, change in enumerate(changes(path, name, originals=False, encoding=encoding)):
        yield hash(change.pmid or (name, place)), change.version, change.citation is not None


def _last_of_each(order: Array, keys: Array) -> Array:
    """The last place of each run of equal keys."""
    is_last = np.ones(len(order), bool)
    is_last[:-1] = keys[order[:-1]] != keys[order[1:]]
    return order[is_last]
