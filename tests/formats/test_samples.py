"""Real exports, where they are at hand."""

import csv
from collections import defaultdict

import pytest
from Bio import Medline

from meshtag.formats import read
from meshtag.formats.cleaning import prose
from meshtag.formats.notation import spell
from tests.formats.examples import parsed, subjects, written


@pytest.fixture(scope="module")
def samples(shared):
    with (shared / "samples" / "expected.tsv").open() as lines:
        counts = {row["file"]: int(row["records"]) for row in csv.DictReader(lines, delimiter="\t")}
    return {name: (list(read(shared / "samples" / name)), count) for name, count in counts.items()}


def test_every_export_gives_its_count_and_titles(samples):
    for name, (citations, count) in samples.items():
        assert sum(bool(citation.title) for citation in citations) == len(citations) == count, name


def test_ten_records_read_alike_from_every_tool(samples):
    abstracts = defaultdict(list)
    for name, (citations, _) in samples.items():
        if name.startswith(("embase", "excel", "covidence", "endnote.ris", "mendeley", "rayyan", "zotero")):
            for citation in citations:
                abstracts[citation.title].append(citation.abstract)
    assert sorted(map(len, abstracts.values())) == [3, 3, 9, 9, *[12] * 8]  # Covidence's ten differ in two
    assert all(len(set(found)) == 1 for found in abstracts.values())


def test_medline_agrees_with_biopython(samples, shared):
    with (shared / "samples" / "pubmed.nbib").open(encoding="utf-8") as lines:
        for ours, theirs in zip(samples["pubmed.nbib"][0], Medline.parse(lines), strict=True):
            assert (ours.id, ours.abstract) == (theirs["PMID"], prose(theirs.get("AB", "")))
            assert list(map(spell, ours.headings)) == [" ".join(mh.split()) for mh in theirs.get("MH", [])]


@pytest.mark.parametrize("output", ["csv", "xlsx", "ris", "bibtex", "medline", "pubmed-xml"])
def test_every_export_survives_every_writer(samples, output):
    for name, (citations, _) in samples.items():
        once = written(citations[:10], output)
        back = parsed(once)
        assert list(map(subjects, back)) == list(map(subjects, citations[:10])), name
        twice = written(back, output)
        assert parsed(twice) == back if output == "xlsx" else twice == once, name
