"""The one table of formats. A format's module, and the library behind it, load on first use."""

from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import PurePath
from typing import Any

from meshtag.errors import UsageError, unknown


@dataclass(frozen=True)
class Format:
    """`reader` and `writer` name a function as `module:function`; the first suffix is the usual one."""

    label: str
    suffixes: tuple[str, ...] = ()
    media_type: str = "text/plain"
    reader: str = ""
    writer: str = ""


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_RIS = "application/x-research-info-systems"

FORMATS = {
    "table": Format("Readable text", (".txt",), writer="terminal:write"),
    "jsonl": Format("JSON Lines", (".jsonl", ".ndjson"), "application/x-ndjson", "jsonl:read", "jsonl:write"),
    "csv": Format("CSV", (".csv",), "text/csv", "delimited:read", "delimited:write_csv"),
    "tsv": Format("TSV", (".tsv",), "text/tab-separated-values", "delimited:read", "delimited:write_tsv"),
    "xlsx": Format("Excel workbook", (".xlsx",), _XLSX, "xlsx:read", "xlsx:write"),
    "ris": Format("RIS", (".ris",), _RIS, "ris:read", "ris:write"),
    "bibtex": Format("BibTeX", (".bib", ".bibtex"), "application/x-bibtex", "bibtex:read", "bibtex:write"),
    "medline": Format("MEDLINE text", (".nbib", ".medline"), "text/plain", "medline:read", "medline:write"),
    "pubmed-xml": Format(
        "PubMed XML", (".xml",), "application/xml", "pubmed_xml:read", "pubmed_xml_writer:write"
    ),
    "bioasq": Format("BioASQ JSON", (".json",), "application/json", "bioasq:read", "bioasq:write"),
    "html": Format("HTML report", (".html", ".htm"), "text/html", writer="report:write"),
    "json": Format("JSON", reader="bioasq:read"),
    "endnote-xml": Format("EndNote XML", reader="endnote_xml:read"),
    "jats": Format("JATS", reader="jats:read"),
    "wos": Format("Web of Science tagged text", reader="wos:read"),
    "oclc": Format("OCLC records", reader="oclc:read"),
    "annif-tsv": Format("Annif short-text TSV", reader="annif:read"),
    "text": Format("Plain text", reader="plain:read"),
}
INPUTS = {name: entry for name, entry in FORMATS.items() if entry.reader}
OUTPUTS = {name: entry for name, entry in FORMATS.items() if entry.writer}


def _function(address: str) -> Any:
    module, function = address.split(":")
    return getattr(import_module(f"meshtag.formats.{module}"), function)


def reader(name: str) -> Any:
    """The function from a `Source` to its citations."""
    if name not in INPUTS:
        for known, entry in INPUTS.items():
            if f".{name}" in entry.suffixes:
                raise UsageError(f"unknown input format {name!r}: did you mean {known}?")
        raise unknown("input format", name, INPUTS)
    return _function(INPUTS[name].reader)


def writer(name: str) -> Any:
    """The function that writes results to a binary stream."""
    if name not in OUTPUTS:
        raise unknown("output format", name, OUTPUTS)
    return _function(OUTPUTS[name].writer)


def field_reader(name: str) -> Any:
    """The function from an `Original` of this format to its `Fields`; it stands beside the reader."""
    return _function(INPUTS[name].reader.split(":")[0] + ":fields")


def suffix_of(path: str | PathLike[str]) -> str:
    """A name's ending in lower case, looking past `.gz`."""
    return PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffix


def output_format(path: str | PathLike[str]) -> str:
    """The output format that a file name asks for."""
    by_suffix = {suffix: name for name, entry in OUTPUTS.items() for suffix in entry.suffixes}
    suffix = suffix_of(path)
    if suffix and suffix not in by_suffix:
        raise UsageError(f"{path}: give --format, or end the name in one of {' '.join(by_suffix)}")
    return by_suffix.get(suffix, "table")
