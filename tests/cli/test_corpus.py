import json
from pathlib import Path

import pytest

from meshtag import read
from meshtag.mesh.vocabulary import FILE_NAME
from tests import toy
from tests.nlm.mock import article, article_set

MEDLINE = """PMID- 1
DP  - 2019 Mar
TI  - Wheeze in children.
AB  - Inhalers helped.
MH  - Asthma/*drug therapy
MH  - human
MH  - No Such Heading

PMID- 2
DP  - 2021
TI  - Wheeze again.
MH  - *Asthma

PMID- 3
DP  - 2022
TI  - Not indexed yet.

PMID- 4
DP  - 2022
TI  - Bednets.
MH  - Malaria
"""


@pytest.fixture
def corpus(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mesh").mkdir()
    toy.VOCABULARY.save(Path("mesh", FILE_NAME))
    Path("in.nbib").write_text(MEDLINE)
    toy.write_corpus(Path("toy.jsonl"), toy.citations(100))
    return lambda line: run("corpus", *line.split(), "--mesh", "mesh")


def ids(path):
    return [citation.id for citation in read(path)]


def test_convert_refuses_the_name_of_another_format(corpus):
    outcome = corpus("convert in.nbib -o out.csv")
    assert (outcome.exit_code, "JSON Lines" in outcome.stderr, Path("out.csv").exists()) == (2, True, False)


def test_convert_resolves_headings_and_says_what_it_left_out(corpus):
    outcome = corpus("convert in.nbib in.nbib -o out.jsonl.gz")
    assert ids("out.jsonl.gz") == ["1", "2", "4"]
    asthma, humans = next(read("out.jsonl.gz")).headings
    assert (asthma.ui, humans.ui) == (toy.UI["Asthma"], toy.UI["Humans"])
    assert [(q.name, q.major) for q in asthma.qualifiers] == [("drug therapy", True)]
    for note in ("No Such Heading", "2 records with no text or no known heading", "3 records that repeat"):
        assert note in outcome.stderr


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("--years 2021", "2"),
        ("--years 2019–2021", "12"),
        ("--years 2020-", "24"),
        ("--years -2020", "1"),
        ("--require-abstract", "1"),
        ("--min-records 2", "12"),
    ],
)
def test_convert_filters(corpus, flags, kept):
    assert corpus(f"convert in.nbib -o out.jsonl {flags}").exit_code == 0
    assert "".join(ids("out.jsonl")) == kept


def test_the_indexing_method_is_taken_only_from_formats_that_state_it(corpus):
    refused = corpus("convert in.nbib -o out.jsonl --indexing-method manual")
    assert (refused.exit_code, "do not say" in refused.stderr, Path("out.jsonl").exists()) == (2, True, False)
    Path("in.xml").write_bytes(article_set([article(1), article(2, method="Automated")]))
    corpus("convert in.xml -o out.jsonl --indexing-method Manual")
    assert ids("out.jsonl") == ["1"]


def test_a_source_and_its_exclusion_make_the_whole(corpus):
    corpus("convert toy.jsonl -o a.jsonl --source north")
    corpus("convert toy.jsonl -o b.jsonl --exclude-source north")
    assert sorted(ids("a.jsonl") + ids("b.jsonl")) == sorted(ids("toy.jsonl"))


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("convert in.nbib -o toy.jsonl --years 1900", 1, "3 records that the filters refuse"),
        ("convert in.nbib -o toy.jsonl --min-records 9", 1, "no heading is on 9 records"),
        ("convert in.nbib none.ris -o toy.jsonl", 1, "none.ris"),
        ("convert in.nbib -o toy.jsonl --years 2021-2019", 2, "2015-2020"),
        ("convert in.nbib -o toy.jsonl --years 20192021", 2, "2015-2020"),
        ("convert toy.jsonl -o toy.jsonl", 2, "would replace the input"),
        ("split in.nbib -o parts", 1, "3 records are too few"),
        ("split toy.jsonl -o parts --shares 80,20", 2, "80,10,10"),
        ("split toy.jsonl -o parts --shares nan,1,1", 2, "80,10,10"),
        ("split toy.jsonl -o in.nbib", 1, "cannot be written"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(corpus, line, status, message):
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    outcome = corpus(line)
    assert outcome.exit_code == status
    assert message in outcome.stderr
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_stats(corpus):
    summary = json.loads(corpus("stats in.nbib --json --plots plots").stdout)
    assert (summary["records"], summary["with_abstract"], summary["headings_per_record"]) == (3, 1, 1.33)
    assert summary["commonest_headings"] == {"Asthma": 2, "Humans": 1, "Malaria": 1}
    assert [path.read_bytes()[1:4] for path in Path("plots").iterdir()] == [b"PNG"] * 2
    assert "2019  First year" in corpus("stats in.nbib").stdout


@pytest.mark.parametrize("shares", ["70,20,10", "0.7/0.2/0.1", "70%,20%,10%"])
def test_split_puts_each_record_in_one_part(corpus, shares):
    assert corpus(f"split toy.jsonl -o parts --shares {shares}").exit_code == 0
    parts = [ids(f"parts/{name}.jsonl.gz") for name in ("train", "valid", "test")]
    assert list(map(len, parts)) == [70, 20, 10]
    assert sorted(pmid for part in parts for pmid in part) == sorted(ids("toy.jsonl"))


def test_a_new_split_replaces_the_old_one_and_nothing_else(corpus):
    corpus("split toy.jsonl -o parts")
    Path("parts/notes.txt").write_text("mine")
    assert corpus("split parts/train.jsonl.gz -o parts").exit_code == 2
    corpus("split toy.jsonl -o parts --shares 9,1,0")
    assert sorted(path.name for path in Path("parts").iterdir()) == [
        "notes.txt",
        "train.jsonl.gz",
        "valid.jsonl.gz",
    ]
