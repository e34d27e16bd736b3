import gzip
import json
import subprocess
import sys

import pytest

from meshtag.citation import Citation, Headings
from meshtag.cli.index_input import DASH, Tally
from meshtag.cli.index_output import protect_inputs
from meshtag.errors import UsageError
from meshtag.indexer import Indexer
from tests import toy
from tests.formats.examples import FILES, TITLE, parsed


@pytest.fixture
def index(run, toy_model):
    return lambda *arguments, **more: run("index", "--model", toy_model, "--jobs", 1, *arguments, **more)


@pytest.fixture
def export(tmp_path):
    (tmp_path / "search.ris").write_bytes(FILES["ris"])
    return tmp_path / "search.ris"


def names(result):
    return [[h["name"] for h in json.loads(line)["headings"]] for line in result.stdout.splitlines()]


def test_a_table_by_default_and_a_closing_count(index, export):
    result = index(export)
    assert result.exit_code == 0
    assert all(part in result.stdout for part in (TITLE, "D001249", "Asthma", "MeSH 2024"))
    assert result.stderr == "meshtag: 2 records read, 2 indexed, 0 skipped; warnings: 1 too-short\n"


def test_every_format_and_standard_input_give_the_same_headings(index, export):
    expected = names(index(export, "--format", "jsonl"))
    assert "Malaria" in expected[1]
    for data in FILES.values():
        assert names(index("--format", "jsonl", input=data)) == expected
    assert names(index(export, "-", "--format", "JSONL", input=FILES["csv"])) == expected * 2


def test_text_on_the_command_line(index):
    text = "Malaria in Kenya"
    for given in (["--text", text], ["--title", text], ["--title", text, "--abstract", "\udcff"]):
        assert "Malaria" in names(index(*given, "--format", "jsonl"))[0]
    assert names(index("--text", "", "--format", "jsonl")) == [[]]


def test_limit_and_threshold(index, export):
    ranking = names(index(export, "--format", "jsonl", "--threshold", 0, "--limit", 100))
    assert len(ranking[0]) > 1
    assert names(index(export, "--format", "jsonl", "--threshold", 0, "--limit", 1)) == [
        r[:1] for r in ranking
    ]


def test_the_ending_of_the_output_chooses_its_format(index, export, tmp_path):
    assert index(export, "-o", tmp_path / "out.nbib.gz").stdout == ""
    assert b"MH  - " in gzip.decompress((tmp_path / "out.nbib.gz").read_bytes())
    index(export, "-o", tmp_path / "out.xlsx")
    assert parsed((tmp_path / "out.xlsx").read_bytes())[0].title == TITLE


def test_reading_options_reach_the_reader(index):
    data = "ref;name\nr1;Malaria in café owners\n".encode("cp1252")
    options = [
        "--input-format",
        "csv",
        "--encoding",
        "cp1252",
        "--id-column",
        "ref",
        "--title-column",
        "name",
    ]
    assert "r1: Malaria in café owners" in index(*options, input=data).stdout


def test_a_bad_record_is_reported_and_the_rest_are_written(index, tmp_path):
    result = index("-o", tmp_path / "out.jsonl", input='title,year\nMalaria,1\n"Asthma,2\n,3\n')
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [
        'meshtag: skipped standard input, line 3: a quote (") opens a cell here and is not closed',
        "meshtag: 3 records read, 2 indexed (1 with no headings), 1 skipped; warnings: 2 too-short",
    ]
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 2


@pytest.mark.parametrize("output", ["out.jsonl", "out.xlsx"])
@pytest.mark.parametrize("data", [None, b"", FILES["pubmed-xml"][:-60], b"\0\1\2" * 50], ids=range(4))
def test_a_bad_file_gives_one_line_and_leaves_the_output(index, export, tmp_path, data, output):
    if data is not None:
        (tmp_path / "bad.xml").write_bytes(data)
    (tmp_path / output).write_text("earlier")
    before = set(tmp_path.iterdir())
    result = index(export, tmp_path / "bad.xml", "-o", tmp_path / output)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith(f"meshtag: {tmp_path / 'bad.xml'}")
    assert ((tmp_path / output).read_text(), set(tmp_path.iterdir())) == ("earlier", before)


def test_a_damaged_model_or_an_impossible_output_is_named(run, index, export, tmp_path):
    (tmp_path / "model").mkdir()
    for result, name in (
        (run("index", export, "--model", tmp_path / "model"), "model"),
        (index(export, "-o", tmp_path / "absent" / "out.csv"), "out.csv"),
        (index(export, "-o", tmp_path / "model"), "model"),
    ):
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert name in result.stderr


def test_the_output_never_overwrites_an_input(index, export, tmp_path, toy_model):
    (tmp_path / "link.ris").symlink_to(export)
    for given, output in ((export, export), (export, tmp_path / "link.ris"), (tmp_path, export)):
        result = index(given, "-o", output)
        assert (result.exit_code, "would overwrite" in result.stderr) == (2, True)
    assert index(export, "-o", toy_model / "model.json").exit_code == 2
    assert export.read_bytes() == FILES["ris"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--text", "a", "--title", "b"],
        ["--text", "a", "-"],
        ["-", "-"],
        ["--format", "pdf"],
        ["--limit", "0"],
        ["--query", "--format", "csv"],
        ["-o", "results.docx"],
        ["--encoding", "klingon"],
        [""],
    ],
)
def test_a_wrong_call_exits_with_2(index, arguments):
    assert index(*arguments, input="Malaria").exit_code == 2


def test_a_loop_of_links_is_named(index, export, tmp_path):
    (tmp_path / "loop.csv").symlink_to(tmp_path / "loop.csv")
    for arguments in ([tmp_path / "loop.csv"], [export, "-o", tmp_path / "loop.csv"]):
        result = index(*arguments)
        assert (result.exit_code, "loop.csv" in result.stderr) == (1, True)


def test_ctrl_c_ends_quietly_and_leaves_no_file(index, export, tmp_path, monkeypatch):
    def interrupted(self, citations, **options):
        yield from ()
        raise KeyboardInterrupt

    monkeypatch.setattr(Indexer, "index", interrupted)
    result = index(export, "-o", tmp_path / "out.ris")
    assert (result.exit_code, result.stderr, list(tmp_path.iterdir())) == (130, "", [export])


def test_a_misspelt_command_names_the_near_one(run):
    result = run("indx")
    assert (result.exit_code, "did you mean index?" in result.stderr) == (2, True)


def test_a_closed_pipe_ends_quietly(toy_model, tmp_path):
    corpus = toy.write_corpus(tmp_path / "corpus.jsonl", toy.citations(1500))
    command = [sys.executable, "-m", "meshtag", "index", corpus, "--model", toy_model, "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["id"] == "1"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_query_from_seeds(index):
    result = index("--query", input="title\nBudesonide for asthma in children\nAsthma in women\n")
    assert result.exit_code == 0
    assert '"Asthma"[mh]' in result.stdout
    assert not any(name in result.stdout for name in ("Budesonide", "Child", "Humans"))
    assert index("--query", "--text", "zzz").exit_code == 1


def test_output_redirected_into_an_input_folder_is_not_read_back(export, tmp_path, monkeypatch):
    with (tmp_path / "z.ris").open("w") as redirected, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", redirected)
        with pytest.raises(UsageError, match=r"would overwrite the input .*z\.ris"):
            protect_inputs(DASH, [tmp_path])


def test_a_failure_to_load_the_model_is_not_blamed_on_the_output(index, export, tmp_path, monkeypatch):
    def denied(*arguments, **options):
        raise PermissionError(13, "Permission denied", "weights")

    monkeypatch.setattr(Indexer, "load", denied)
    result = index(export, "-o", tmp_path / "out.ris")
    assert (result.exit_code, result.stderr) == (1, "meshtag: weights: Permission denied\n")


def test_a_conversion_names_what_it_left_out(index, tmp_path):
    result = index("-o", tmp_path / "out.ris", input="title,Decision\nMalaria,include\n")
    assert result.stderr.splitlines()[0] == "warning: left out of the RIS output: Decision"


def test_the_closing_count_has_the_records_warnings():
    tally = Tally()
    list(
        tally.count((Citation(), Headings(warnings=w)) for w in (["too-short"], ["too-short", "not-english"]))
    )
    assert str(tally).endswith("0 skipped; warnings: 1 not-english, 2 too-short")


@pytest.mark.parametrize(
    ("more", "is_pmid"), [({}, False), ({"year": 2020}, False), ({"journal": "BMJ"}, True)]
)
def test_numbered_texts_get_no_pmids(index, more, is_pmid):
    line = json.dumps({"id": "12", "title": "Asthma in children", "abstract": "They wheeze.", **more})
    written = index("-", "--format", "medline", input=line + "\n").stdout
    assert ("PMID- 12" in written) == is_pmid and "12" in written


def test_a_concept_has_its_evidence_in_json_lines(run):
    typed = ["--title", "Lecanemab in early Alzheimer's disease", "--format", "jsonl"]
    [explained] = json.loads(run("index", *typed, "--explain").stdout)["supplementary"]
    [plain] = json.loads(run("index", *typed).stdout)["supplementary"]
    assert explained.pop("evidence")["matches"][0]["text"] == "Lecanemab"
    assert explained == plain
