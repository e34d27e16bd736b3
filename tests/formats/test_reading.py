"""What holds for every input format."""

import codecs
import gzip
import io
import zipfile

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import meshtag
from meshtag.citation import AssignedHeading
from meshtag.errors import InputError, MeshtagError, UsageError
from meshtag.formats import from_text, limits, pack, read, source, unpack, write_corpus
from tests import toy
from tests.formats.examples import (
    FILES,
    TEXTS,
    TITLE,
    article,
    article_set,
    bare,
    parsed,
    salvaged,
    texts,
    written,
)

TEXT_FORMATS = [name for name in FILES if name != "xlsx"]


@pytest.mark.parametrize("name", FILES)
def test_the_content_decides_the_format_plain_or_gzipped(name, tmp_path):
    for file_name, data in (("export.txt", FILES[name]), ("export.ris", gzip.compress(FILES[name]))):
        (tmp_path / file_name).write_bytes(data)
        assert [(c.title, c.abstract) for c in meshtag.read(tmp_path / file_name)] == TEXTS
    assert texts(FILES[name], format=name) == TEXTS


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_marks_and_line_ends_change_nothing(name):
    data = FILES[name]
    for saved in (codecs.BOM_UTF8 + data, data.decode().encode("utf-16"), data.replace(b"\n", b"\r\n")):
        assert bare(parsed(saved)) == bare(parsed(data))
    for saved in (data.replace(b"\n", b"\r"), data.rstrip(), b"\n\n" + data + b"\n \n"):
        assert texts(saved) == TEXTS


@pytest.mark.parametrize("name", ["ris", "medline", "wos"])
def test_no_break_spaces_hide_no_tag(name):
    assert texts(FILES[name].decode().replace(" ", "\xa0")) == TEXTS


@pytest.mark.parametrize("name", [name for name in TEXT_FORMATS if name != "bioasq"])
def test_joined_files_give_all_their_records(name):
    assert texts((codecs.BOM_UTF8 + FILES[name]) * 2) == TEXTS * 2


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("size", [3, 17])
def test_where_the_blocks_end_does_not_matter(name, size, monkeypatch):
    whole = source.InputFile.blocks
    pieces = lambda self: (b[n : n + size] for b in whole(self) for n in range(0, len(b), size))  # noqa: E731
    expected = parsed(FILES[name])
    monkeypatch.setattr(source.InputFile, "blocks", pieces)
    assert parsed(FILES[name]) == expected


def test_another_encoding_is_refused_with_its_line_until_it_is_named():
    data = FILES["ris"].decode().encode("cp1252")
    with pytest.raises(InputError, match=r"search.ris, line 4: is not utf-8 text; .*--encoding"):
        parsed(data, name="search.ris")
    assert texts(data, encoding="cp1252") == TEXTS
    declared = FILES["pubmed-xml"].decode().replace('"1.0"', '"1.0" encoding="ISO-8859-1"')
    assert texts(declared.encode("latin-1")) == TEXTS


@pytest.mark.parametrize("options", [{"encoding": "klingon"}, {"encoding": "zip"}, {"format": "html"}])
def test_a_wrong_option_is_a_usage_error(options):
    with pytest.raises(UsageError, match="unknown"):
        read("absent.ris", **options)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (codecs.BOM_UTF8 + b" \r\n", "is empty"),
        (bytes(range(256)) * 4, "is not text"),
        (b"%PDF-1.7", "PDF"),
        (b"<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
        (b"<?xml version='1.0'?><eSearchResult/>", "no PubMed, EndNote or JATS"),
        (b"<PubmedArticleSet/>", "holds no records"),
        (b"title,abstract\n", "holds no records"),
        (b"%0 Journal Article\n%T Asthma\n", "EndNote's tagged text"),
        (b"Some words", "not recognised"),
        (gzip.compress(FILES["ris"])[:-20], "truncated"),
        (gzip.compress(FILES["ris"])[:-8] + bytes(8), "damaged"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_by_name_and_cause(data, cause):
    with pytest.raises(InputError, match=f"^export.dat.*{cause}"):
        parsed(data, name="export.dat", on_error=print)


@pytest.mark.parametrize("name", [name for name in FILES if name != "csv"])
def test_a_truncated_file_is_a_fault_of_the_file(name):
    data = FILES[name]
    with pytest.raises(InputError, match="truncated"):
        parsed(data[: data.rfind(b"Malaria") + 4] if name != "xlsx" else data[:900], on_error=print)


@given(st.sampled_from(list(FILES)), st.data())
@pytest.mark.parametrize("round", range(3))
def test_damage_gives_records_or_an_input_error_and_nothing_else(round, name, draws):
    data = FILES[name]
    start = draws.draw(st.integers(0, len(data)))
    junk = draws.draw(st.sampled_from([b"", b'"', b"{", b"}", b"<", b"\n", b"\\", b"&", b"\xff", b"[", b"@"]))
    try:
        citations = parsed(data[:start] + junk + data[start + round * 9 :], on_error=lambda error: None)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert 1 <= len(citations) <= 4


def test_a_gzip_bomb_is_refused_early():
    stream = io.BytesIO(gzip.compress(b"x" * 2**20) * 4000)
    with pytest.raises(InputError, match="limit of 500 times"):
        list(read(stream, format="jsonl"))
    assert stream.tell() < 100_000


def test_a_zip_bomb_is_refused():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 20_000_000)
    with pytest.raises(InputError, match="limit of 500 times"):
        parsed(stream.getvalue())


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_a_record_over_the_size_limit_is_refused(name, monkeypatch):
    monkeypatch.setattr(limits, "RECORD", 100_000)
    with pytest.raises(InputError, match=r"line \d+: a record is over the limit"):
        parsed(FILES[name].replace(b"Malaria", b"word " * 60_000), format=name)


def test_a_text_over_the_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(limits, "TEXT", 100)
    assert salvaged(FILES["ris"]) == (
        ["Malaria in Kenya"],
        [(1, "a record's text is over the limit of 100 characters")],
    )


@pytest.mark.parametrize("depth", [300, 100_000])
@pytest.mark.parametrize(
    "nested",
    [
        lambda n: '{"title": "A", "x": ' + "[" * n + "]" * n + "}\n",
        lambda n: '{"articles": [{"title": ' + "[" * n + "]" * n + "}]}",
        lambda n: article_set(article(1, "<i>" * n + "</i>" * n)),
        lambda n: "@article{a, title=" + "{" * n + "}" * n + "}",
    ],
)
def test_deep_nesting_is_refused(nested, depth):
    with pytest.raises(InputError, match="limit of 256 levels"):
        parsed(nested(depth), format="jsonl" if nested(1).endswith("}\n") else None)


def test_free_text_has_a_title_only_if_it_is_set_apart():
    assert texts("Asthma\r\n\r\nWe studied it,\r\nat length.\r\n") == [
        ("Asthma", "We studied it,\nat length.")
    ]
    for prose in (
        "We studied it, at\nlength, twice.",
        "Abstract\nWe saw: a, b",
        "Title\nA\nAbstract:\nB",
        "[Asthma] is\ncommon",
        "<5 had\nit",
    ):
        assert texts(prose) == [("", prose)]
    assert from_text(" Asthma\n").title == "Asthma"


def test_a_folder_holds_any_formats_and_annifs_subject_files(tmp_path):
    (tmp_path / "more").mkdir()
    files = {
        "a.txt": b"Wheeze",
        "a.tsv": b"<http://id.nlm.nih.gov/mesh/D001249>\tAsthma\nHumans\n",
        "b.txt": b"Fever",
        "b.key": b"Malaria\n",
        "c.pdf": b"%PDF",
        ".hidden": b"\0",
        "more/d.txt": FILES["ris"],
        "more/d.tsv": b"title\tyear\nCough\t2020\n",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    errors = []
    found = list(read(tmp_path, on_error=errors.append))
    assert [c.title for c in found] == ["Wheeze", "Fever", "Cough", TITLE, "Malaria in Kenya"]
    assert (found[0].id, found[0].headings) == (
        "a",
        (AssignedHeading("D001249"), AssignedHeading(name="Humans")),
    )
    assert found[1].headings == (AssignedHeading(name="Malaria"),)
    assert [error.path for error in errors] == [str(tmp_path / "c.pdf")]


@pytest.mark.parametrize("name", ["corpus.jsonl", "corpus.jsonl.gz"])
def test_a_corpus_comes_back_as_it_was_written(name, tmp_path):
    records = [*toy.citations(5), *parsed(FILES["medline"])]
    assert write_corpus(records, tmp_path / name) == 7
    assert list(read(tmp_path / name)) == [msgspec.structs.replace(c, original=None) for c in records]


@pytest.mark.parametrize("name", FILES)
def test_a_citation_is_stored_with_its_original(name):
    given = parsed(FILES[name])
    stored = [unpack(pack(citation)) for citation in given]
    assert bare(stored) == bare(given)
    assert all(written(stored, format) == written(given, format) for format in ("csv", "ris", "bibtex"))


def test_version_1_of_the_stored_form_opens_and_a_later_one_is_refused():
    stored = {
        "version": 1,
        "citation": {"title": "A"},
        "original": {"format": "ris", "text": "TY  - JOUR\nVL  - 3"},
    }
    citation = unpack(msgspec.msgpack.encode(stored))
    assert written([citation], "ris").startswith(b"TY  - JOUR\r\nVL  - 3\r\nKW")
    assert b"VI  - 3" in written([citation], "medline")
    with pytest.raises(MeshtagError, match="newer meshtag"):
        unpack(msgspec.msgpack.encode({"version": 3}))
    with pytest.raises(MeshtagError, match="damaged"):
        unpack(b"\x93")


def test_a_list_of_paths_is_refused(tmp_path):
    with pytest.raises(UsageError, match="one path or a binary stream, not list"):
        read([tmp_path / "one.ris"])
