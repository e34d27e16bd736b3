"""Our results as JSON Lines. A record that came as JSON keeps its own keys beside ours."""

import json
from typing import Any, TypeVar

import msgspec

from meshtag.citation import Citation, Evidence, Heading, Headings, Qualifier
from meshtag.formats.metadata import leave_out_details
from meshtag.formats.output import Output
from meshtag.formats.record import Original, Results, text_used
from meshtag.labels import LABEL_SPACES

T = TypeVar("T")

REVIEWED_KEY = "meshtag_reviewed"
_MOVED = "original_"  # before a key of the record's own that has another value in our result
_OUR_KEYS = {
    *(space.key for space in LABEL_SPACES),
    "publication_types",
    "mesh_year",
    "warnings",
    REVIEWED_KEY,
}
_SHARED_KEYS = ("id", "title", "abstract")
_encode = msgspec.json.Encoder().encode
_decode_values = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def without_results(record: dict[str, T]) -> dict[str, T]:
    """A line of our results as it was before indexing; any other object as it is."""
    if not record.keys() >= {"headings", "publication_types", "mesh_year"}:
        return record
    moved = {_MOVED + key: key for key in (*_OUR_KEYS, *_SHARED_KEYS) if _MOVED + key in record}
    dropped = {*_OUR_KEYS, *moved.values()}
    return {moved.get(key, key): value for key, value in record.items() if key not in dropped}


class _Label(msgspec.Struct, gc=False):
    ui: str
    name: str
    score: float
    uri: str
    evidence: Evidence | msgspec.UnsetType


class _QualifiedLabel(msgspec.Struct, gc=False):
    ui: str
    name: str
    score: float
    major: bool
    qualifiers: tuple[Qualifier, ...]
    uri: str
    evidence: Evidence | msgspec.UnsetType


def _label(h: Heading, qualified: bool) -> _Label | _QualifiedLabel:
    if not qualified:
        return _Label(h.ui, h.name, h.score, h.uri, h.evidence or msgspec.UNSET)
    return _QualifiedLabel(h.ui, h.name, h.score, h.major, h.qualifiers, h.uri, h.evidence or msgspec.UNSET)


def _result(citation: Citation, headings: Headings) -> dict[str, Any]:
    result: dict[str, Any] = {"id": citation.id, "title": citation.title}
    if any(heading.evidence is not None for heading in (*headings, *headings.supplementary)):
        result["abstract"] = citation.abstract  # the evidence's offsets point into it
    if used := text_used(citation):
        result |= {"abstract": citation.abstract, "text_used": used}
    for space in LABEL_SPACES:
        result[space.key] = [_label(label, space.qualified) for label in space.suggested(headings)]
    return result | {
        "publication_types": headings.publication_types,
        "mesh_year": headings.mesh_year,
        "warnings": headings.warnings,
    }


def json_values(text: str) -> dict[str, msgspec.Raw]:
    """An object's values, each as it was written; but NaN, which is not JSON, becomes null."""
    try:
        return _decode_values(text)
    except msgspec.DecodeError:
        record = json.loads(text, strict=False, parse_constant=lambda _: None)
        return {k.encode(errors="replace").decode(): msgspec.Raw(json.dumps(v)) for k, v in record.items()}


def _differs(written: bytes, value: Any) -> bool:
    return written != _encode(value) and json.loads(written) != value


def _add_their_keys(result: dict[str, Any], text: str) -> None:
    ours = {*result, *_OUR_KEYS}
    for key, value in without_results(json_values(text)).items():
        if key not in ours:
            result[key] = value
        elif key in _OUR_KEYS or _differs(bytes(value), result[key]):
            result[_MOVED + key] = value


def write(results: Results, output: Output) -> None:
    for citation, headings in results:
        result, original = _result(citation, headings), citation.original
        if output.reviewed:
            result[REVIEWED_KEY] = True
        if isinstance(original, Original) and original.format in ("jsonl", "csv") and original.text:
            _add_their_keys(result, original.text)
            for key in ("headings", "supplementary", "publication_types") if output.reviewed else ():
                result.pop(_MOVED + key, None)  # the person's lists are complete, and take their place
        else:
            leave_out_details(citation, output, has_abstract="abstract" in result)
        output.write(_encode(result) + b"\n")
