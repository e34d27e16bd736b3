import json

import pytest

from meshtag.formats import read
from meshtag.formats.record import format_of
from meshtag.mesh.vocabulary import CHECK_TAGS
from tests.formats.catalogue.records import FILES


@pytest.fixture
def index(run, toy_model):
    return lambda *arguments: run("index", "--model", toy_model, "--jobs", 1, *arguments)


@pytest.fixture
def records(tmp_path):
    lines = [
        {"id": name, "title": "Asthma in a child", "abstract": "asthma " * n}
        for name, n in [("a", 1), ("big", 20_000)]
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return tmp_path / "in.jsonl"


@pytest.mark.parametrize("each", [False, True])
def test_check_tags_can_be_left_out(index, records, tmp_path, each):
    def uis(name, *more):
        index(
            records,
            "--format",
            "jsonl",
            "--threshold",
            0.01,
            "-o",
            tmp_path / name,
            *["--each"] * each,
            *more,
        )
        path = tmp_path / name / "in.jsonl" if each else tmp_path / name
        return [{h["ui"] for h in json.loads(line)["headings"]} for line in path.read_text().splitlines()]

    everything = uis("all")
    assert all(found & CHECK_TAGS.keys() for found in everything)
    assert uis("some", "--no-check-tags") == [found - CHECK_TAGS.keys() for found in everything]


@pytest.mark.parametrize("each", [False, True])
def test_a_record_too_long_for_marc_is_named_and_counted(index, records, tmp_path, each):
    result = index(records, "--format", "marc", "-o", tmp_path / "out", *["--each"] * each)
    assert result.exit_code == 1
    assert (
        "record big is not written" in result.stderr
        and "2 records read, 1 indexed, 1 skipped" in result.stderr
    )


def test_a_bad_document_among_several_files_is_skipped(index, records, tmp_path):
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4\n")
    result = index(tmp_path / "cut.pdf", records)
    assert "cut.pdf: is a damaged" in result.stderr and "2 indexed, 1 skipped" in result.stderr


def test_the_ending_chooses_between_datacites_xml_and_json(index, tmp_path):
    (tmp_path / "in.xml").write_bytes(FILES["datacite-xml"])
    index(tmp_path / "in.xml", "--format", "datacite", "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())[0]["doi"] == "10.1000/1"


@pytest.mark.parametrize("format", ["marcxml", "oai-dc", "mods", "datacite-xml", "datacite-json"])
def test_a_plain_ending_keeps_a_catalogues_format(index, tmp_path, format):
    (tmp_path / "in").write_bytes(FILES[format])
    output = tmp_path / ("out.json" if "json" in format else "out.xml")
    result = index(tmp_path / "in", "-o", output)
    assert [format_of(citation) for citation in read(output)] == [format] * 2
    assert "left out" not in result.stderr


def test_a_plain_table_from_dspace_says_how_to_get_one_that_loads(index, tmp_path):
    (tmp_path / "in.csv").write_bytes(FILES["dspace-csv"])
    assert "--format dspace-csv" in index(tmp_path / "in.csv", "-o", tmp_path / "out.csv").stderr
    assert "meshtag_headings" in (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert "--format" not in index(tmp_path / "in.csv", "--format", "csv").stderr
