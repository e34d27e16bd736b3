"""The one table of formats. A format's module, and the library behind it, load on first use."""

from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import PurePath
from typing import Any, Literal

from meshtag.errors import UsageError, unknown


@dataclass(frozen=True)
class Signature:
    """How a format is recognised: a regular expression, searched for in the first 64 KB.

    `syntax` says in what. "bytes" is tried first, on the bytes read as Latin-1, and must match at their
    start. "json" and "xml" are tried on text that opens as those do, and "lines" on any other text, with `^`
    at each line. Among the formats of one syntax, the earliest match wins. `confirm` may name a function from
    the `InputFile` to a bool, which is asked only after a match, and then wins a tie.
    """

    syntax: Literal["bytes", "json", "xml", "lines"]
    pattern: str
    confirm: str = ""


@dataclass(frozen=True)
class Format:
    """`reader` and `writer` name a function as `module:function`; the first suffix is the usual one."""

    label: str
    suffixes: tuple[str, ...] = ()
    media_type: str = "text/plain"
    reader: str = ""
    writer: str = ""
    signature: Signature | None = None


_UNNAMED = "catalogue.services:is_unnamed"

FORMATS = {
    "table": Format("Readable text", (".txt",), writer="display.terminal:write"),
    "jsonl": Format(
        "JSON Lines",
        (".jsonl", ".ndjson"),
        "application/x-ndjson",
        "json.lines:read",
        "json.results:write",
        Signature("lines", r'^\{ ?".*\}[ \t]*$'),  # below a damaged first line
    ),
    "csv": Format("CSV", (".csv",), "text/csv", "tables.delimited:read", "tables.delimited:write_csv"),
    "tsv": Format(
        "TSV", (".tsv",), "text/tab-separated-values", "tables.delimited:read", "tables.delimited:write_tsv"
    ),
    "xlsx": Format(
        "Excel workbook",
        (".xlsx",),
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "tables.xlsx:read",
        "tables.xlsx_writer:write",
        Signature("bytes", r"PK\x03\x04"),
    ),
    "parquet": Format(
        "Parquet",
        (".parquet", ".pq"),
        "application/vnd.apache.parquet",
        "tables.parquet:read",
        "tables.parquet_writer:write",
        Signature("bytes", r"PAR1[\x00-\x08\x15-\x1a]"),  # PAR1 is also a gene
    ),
    "ris": Format(
        "RIS",
        (".ris",),
        "application/x-research-info-systems",
        "tagged.ris:read",
        "tagged.ris_writer:write",
        Signature("lines", r"^[ \t]*TY {1,2}[-\u2010-\u2015\u2212][ \t]*\w"),
    ),
    "bibtex": Format(
        "BibTeX",
        (".bib", ".bibtex"),
        "application/x-bibtex",
        "tagged.bibtex:read",
        "tagged.bibtex_writer:write",
        Signature("lines", r"^[ \t]*@(?:[A-Za-z]+[ \t]*[{(]\s*+[^\n,={}]*+\s*[,=])"),
    ),
    "medline": Format(
        "MEDLINE text",
        (".nbib", ".medline"),
        "text/plain",
        "tagged.medline:read",
        "tagged.medline_writer:write",
        Signature("lines", r"^[ \t]*PMID ?[-\u2010-\u2015\u2212]|^UI  - |^VN  - Ovid"),
    ),
    "pubmed-xml": Format(
        "PubMed XML",
        (".xml",),
        "application/xml",
        "xml.pubmed:read",
        "xml.pubmed_writer:write",
        Signature("xml", r"<(?:Pubmed(?:Book)?Article|MedlineCitation)(?:Set)?[\s/>]"),
    ),
    "bioasq": Format(
        "BioASQ JSON", (".json",), "application/json", "json.document:read", "json.document:write"
    ),
    "marc": Format(
        "MARC 21",
        (".mrc", ".marc"),
        "application/marc",
        "catalogue.marc:read",
        "catalogue.marc:write",
        Signature("bytes", r"(?:\xef\xbb\xbf)?\s{0,4}[ -~]{24}(?:\w{3}\d{9})++(?:\x1e|\w{0,11}\Z)"),
    ),
    "marcxml": Format(
        "MARCXML",
        (".marc.xml", ".marcxml"),
        "application/marcxml+xml",
        "catalogue.marcxml:read",
        "catalogue.marcxml:write",
        Signature("xml", r"<(?:[\w.-]+:)?(?:leader>|(?:control|data)field\s)|metadataPrefix=.marc(?:21|xml)"),
    ),
    "mrk": Format(
        "MarcEdit text",
        (".mrk",),
        "text/plain",
        "catalogue.mrk:read",
        "catalogue.mrk:write",
        Signature("lines", r"^=(?:LDR|000) "),
    ),
    "oai-dc": Format(
        "Dublin Core (OAI-PMH)",
        (".dc.xml",),
        "application/xml",
        "catalogue.oai_dc:read",
        "catalogue.oai_dc:write",
        Signature("xml", r"<(?:[\w.-]+:)?(?:qualified)?dc[\s>]|metadataPrefix=.oai_dc\b"),
    ),
    "dspace-csv": Format(
        "DSpace CSV",
        (".dspace.csv",),
        "text/csv",
        "catalogue.dspace:read",
        "catalogue.dspace_writer:write",
        Signature(
            "lines",
            r'^(?:[^,;\t\n]{0,80}+[,;\t])*?[ "]*(?i:dc(?:terms)?\.title)(?:\[[^\]\n]*\])?[ "]*(?:[,;\t]|$)',
            _UNNAMED,
        ),
    ),
    "mods": Format(
        "MODS",
        (".mods.xml", ".mods"),
        "application/mods+xml",
        "catalogue.mods:read",
        "catalogue.mods:write",
        Signature("xml", r"<(?:[\w.-]+:)?mods(?:Collection)?[\s>]"),
    ),
    "datacite": Format(
        "DataCite (XML, or JSON as it came)",
        (".datacite",),
        "text/plain",
        "catalogue.datacite:read",
        "catalogue.datacite:write",
    ),
    "datacite-xml": Format(
        "DataCite XML",
        (".datacite.xml",),
        "application/xml",
        "catalogue.datacite_xml:read",
        "catalogue.datacite_xml:write",
        Signature("xml", r"<(?:[\w.-]+:)?(?:resource\s[^<>]*datacite\.org|creatorName[\s>])"),
    ),
    "datacite-json": Format(
        "DataCite JSON",
        (".datacite.json",),
        "application/json",
        "catalogue.datacite_json:read",
        "catalogue.datacite_json:write",
        Signature("json", r'"titles"\s*:\s*\[\s*\{|"nameType"\s*:', _UNNAMED),
    ),
    "csl-json": Format(
        "CSL-JSON",
        (".csl.json",),
        "application/vnd.citationstyles.csl+json",
        "catalogue.csl:read",
        "catalogue.csl:write",
        Signature(
            "json",
            r'\A(?:\[|\{\s*\n|\{\s*"items")(?=(?s:.*)"type"\s*:\s*")(?!(?s:.*)"title"\s*:\s*\[)'
            r'(?=(?s:.*)(?:"(?:date-parts|family|literal|custom)"\s*:|"(?:article-journal|paper-conference)"))',
            _UNNAMED,
        ),
    ),
    "html": Format("HTML report", (".html", ".htm"), "text/html", writer="display.report:write"),
    "json": Format("JSON", reader="json.document:read"),
    "endnote-xml": Format(
        "EndNote XML",
        reader="xml.endnote:read",
        signature=Signature(
            "xml",
            r"<xml>\s*<records>|<records>\s*<record[^<>]*>\s*<(?:database|source-app|ref-type|rec-number|titles)\b",
        ),
    ),
    "jats": Format(
        "JATS",
        reader="xml.jats:read",
        signature=Signature(
            "xml", r"<pmc-articleset[\s>]|<article[\s>](?s:.*)<(?:front|processing-meta)[\s>]"
        ),
    ),
    "wos": Format(
        "Web of Science tagged text",
        reader="tagged.wos:read",
        signature=Signature("lines", r"^FN .*\nVR |^PT [A-Z] *\n[A-Z][A-Z0-9] "),
    ),
    "oclc": Format(
        "OCLC records",
        reader="tagged.oclc:read",
        signature=Signature("lines", r"^(?:[^\t\n]*\t)*\[(?:title|abstract):"),
    ),
    "dim": Format(
        "DSpace dim", reader="catalogue.dspace:read_dim", signature=Signature("xml", r"<(?:\w+:)?dim[\s>]")
    ),
    "crossref": Format(
        "Crossref JSON",
        reader="catalogue.services:read_crossref",
        signature=Signature(
            "json",
            r'\A(?=(?s:.*)"DOI"\s*:\s*")(?=(?s:.*)title"\s*:\s*\[)|"message-type"\s*:\s*"work',
            _UNNAMED,
        ),
    ),
    "openalex": Format(
        "OpenAlex JSON",
        reader="catalogue.services:read_openalex",
        signature=Signature("json", r'"(?:abstract_inverted_index|authorships)"\s*:\s*[\[{n]', _UNNAMED),
    ),
    "clinicaltrials": Format(
        "ClinicalTrials.gov JSON",
        reader="catalogue.services:read_trials",
        signature=Signature("json", r'"protocolSection"\s*:', _UNNAMED),
    ),
    "pdf": Format(
        "PDF", (".pdf",), reader="documents.pdf:read", signature=Signature("bytes", r"[\xef\xbb\xbf\s]*%PDF")
    ),
    "docx": Format(
        "Word document",
        (".docx",),
        reader="documents.docx:read",
        signature=Signature("bytes", r"PK\x03\x04", "documents.docx:is_word"),
    ),
    "annif-tsv": Format("Annif short-text TSV", reader="tables.annif:read"),
    "text": Format("Plain text", reader="plain:read"),
}
INPUTS = {name: entry for name, entry in FORMATS.items() if entry.reader}
OUTPUTS = {name: entry for name, entry in FORMATS.items() if entry.writer}


def function_at(address: str) -> Any:
    module, function = address.split(":")
    return getattr(import_module(f"meshtag.formats.{module}"), function)


def reader(name: str) -> Any:
    """The function from an `InputFile` to its citations."""
    if name not in INPUTS:
        for known, entry in INPUTS.items():
            if f".{name}" in entry.suffixes:
                raise UsageError(f"unknown input format {name!r}: did you mean {known}?")
        raise unknown("input format", name, INPUTS)
    return function_at(INPUTS[name].reader)


def writer(name: str) -> Any:
    """The function that writes results to an `Output`."""
    if name not in OUTPUTS:
        raise unknown("output format", name, OUTPUTS)
    return function_at(OUTPUTS[name].writer)


def suffix_of(path: str | PathLike[str]) -> str:
    """A name's ending in lower case, looking past `.gz`."""
    return PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffix


def output_format(path: str | PathLike[str]) -> str:
    """The output format that a file name asks for."""
    by_suffix = {suffix: name for name, entry in OUTPUTS.items() for suffix in entry.suffixes}
    suffix = suffix_of(path)
    double = "".join(PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffixes[-2:])
    suffix = double if double in by_suffix else suffix
    if suffix and suffix not in by_suffix:
        raise UsageError(f"{path}: give --format, or end the name in one of {' '.join(by_suffix)}")
    return by_suffix.get(suffix, "table")
