import gzip

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from meshtag.errors import InputError
from meshtag.mesh import Descriptor, load_vocabulary
from meshtag.mesh.changes import apply, compare
from meshtag.mesh.tree import CATEGORIES
from meshtag.progress import Progress
from tests.mesh.files import descriptor_xml, qualifier_xml, tree_file
from tests.toy import DESCRIPTORS, UI, VOCABULARY

XML = descriptor_xml(DESCRIPTORS)
LINES = msgspec.json.Encoder().encode_lines(DESCRIPTORS)
TREE = b"Body Regions;A01\n" + tree_file(DESCRIPTORS)
CHANGES = f"""ui\tname_2024\tname_2026\tkind
{UI["Anemia"]}\tAnemia\tAnemias, General\trenamed
{UI["Budesonide"]}\tBudesonide\t\tgone
D000099001\t\tTumors\tnew
"""
LOUD = Progress(visible=True)


def saved(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


@pytest.mark.parametrize(
    ("name", "content"),
    [("desc2025.xml", XML), ("desc2025.gz", gzip.compress(XML)), ("DESC2025.jsonl", b"\xef\xbb\xbf" + LINES)],
    ids=["xml", "gzip", "lines"],
)
def test_reads_descriptors_from_a_file_or_its_folder(tmp_path, name, content):
    for path in (saved(tmp_path, name, content), tmp_path):
        vocabulary = load_vocabulary(path)
        assert (list(vocabulary), vocabulary.year) == (DESCRIPTORS, 2025)


def test_keeps_the_preferred_concepts_scope_note(tmp_path):
    extras = load_vocabulary(saved(tmp_path, "desc.xml", XML)).extras
    assert extras["D001249"].scope_note == "About D001249."


def test_the_year_comes_from_the_dtds_name_and_the_dtd_is_not_read(tmp_path):
    dtd = saved(tmp_path, "nlmdescriptorrecordset_20230101.dtd", b"<!not a DTD")
    content = descriptor_xml(DESCRIPTORS, f'<!DOCTYPE DescriptorRecordSet SYSTEM "{dtd.as_uri()}">')
    assert load_vocabulary(saved(tmp_path, "desc.xml", content)).year == 2023


@pytest.mark.parametrize("element", ["DateEstablished", "DateIntroduced"])
def test_only_a_whole_file_shows_its_year_by_its_dates(tmp_path, element, capsys):
    dates = f"<LastUpdated><Year>2027</Year></LastUpdated><{element}><Year>2026</Year></{element}>"
    roots = [
        Descriptor(f"D{n:06}", name, (f"{letter}01",)) for n, (letter, name) in enumerate(CATEGORIES.items())
    ]
    assert load_vocabulary(saved(tmp_path, "whole.xml", descriptor_xml(roots, dates=dates))).year == 2026
    part = saved(tmp_path, "part.xml", descriptor_xml(roots[:3], dates=dates))
    assert load_vocabulary(part, progress=LOUD).year is None
    assert "year is unknown" in capsys.readouterr().err


def test_a_folder_gives_its_newest_year_with_that_years_qualifiers(tmp_path):
    saved(tmp_path, "desc2024.xml", descriptor_xml(DESCRIPTORS[:2]))
    saved(tmp_path, "desc2025.xml", XML)
    saved(tmp_path, "qual2024.xml", qualifier_xml(["blood"]))
    saved(tmp_path, "qual2025.xml", qualifier_xml(["surgery", "adverse effects"]))
    vocabulary = load_vocabulary(tmp_path)
    assert (len(vocabulary), vocabulary.qualifiers) == (len(DESCRIPTORS), ["adverse effects", "surgery"])


@pytest.mark.parametrize(
    "table",
    [CHANGES, "Changes\r\n\r\n" + CHANGES.replace("\t", ";").replace("kind", "Kind").replace("\n", "\r\n")],
)
def test_a_folders_table_of_changes_is_applied(tmp_path, table):
    lines = saved(tmp_path, "descriptors.jsonl.gz", gzip.compress(LINES))
    saved(
        tmp_path, "extras.jsonl", b'{"ui": "D009369", "more_terms": ["tumors", "Growth"], "pubmed_count": 7}'
    )
    changes = saved(tmp_path, "changes.tsv", table.encode())
    vocabulary = load_vocabulary(tmp_path)
    by_name = {descriptor.name: descriptor for descriptor in vocabulary}
    assert (vocabulary.year, load_vocabulary(lines).year) == (2026, 2024)
    assert by_name["Anemias, General"].entry_terms == ("Anemia",)
    assert "Budesonide" not in by_name
    assert by_name["Tumors"] == Descriptor(
        "D000099001", "Tumors", allowable_qualifiers=by_name["Neoplasms"].allowable_qualifiers
    )
    assert by_name["Neoplasms"].entry_terms == ("Cancer",)
    assert (vocabulary.extras["D009369"].more_terms, vocabulary.extras["D009369"].pubmed_count) == (
        ("Growth",),
        7,
    )
    for base in (VOCABULARY, vocabulary):
        assert list(load_vocabulary(changes, base=base)) == list(vocabulary)


def test_a_table_may_have_its_columns_in_any_order(tmp_path):
    table = "\n".join("\t".join(reversed(line.split("\t"))) for line in CHANGES.splitlines())
    assert load_vocabulary(saved(tmp_path, "t.tsv", table.encode()), base=VOCABULARY).names[-1] == "Tumors"


def test_changes_between_other_years_are_not_applied(tmp_path):
    saved(tmp_path, "desc2027.xml", XML)
    changes = saved(tmp_path, "changes.tsv", CHANGES.encode())
    later = load_vocabulary(tmp_path)
    assert (list(later), later.year) == (DESCRIPTORS, 2027)
    with pytest.raises(InputError, match="do not apply to MeSH 2027"):
        load_vocabulary(changes, base=later)


def test_a_tree_file_is_completed_from_the_vocabulary_it_replaces(tmp_path, capsys):
    tree = TREE.replace(b"Asthma;", b"Wheeze;").replace(b"Malaria;C01.610\n", b"").replace(b"C15.378", b"C16")
    vocabulary = load_vocabulary(saved(tmp_path, "mtrees2025.bin", tree), base=VOCABULARY, progress=LOUD)
    wheeze = vocabulary[vocabulary.numbers[UI["Asthma"]]]
    assert (wheeze.name, wheeze.entry_terms) == ("Wheeze", ("Asthma", "Asthma, Bronchial"))
    assert set(VOCABULARY.uis) - set(vocabulary.uis) == {UI["Malaria"]}
    assert (vocabulary.year, vocabulary.identify("C16")) == (2025, vocabulary.resolve("Anemia"))
    assert "left out (such as Body Regions)" in capsys.readouterr().err


def test_a_partial_file_is_taken_at_its_word_with_a_warning(tmp_path, capsys):
    path = saved(tmp_path, "desc2025.xml", descriptor_xml(DESCRIPTORS[:3]))
    assert len(load_vocabulary(path, base=VOCABULARY, progress=LOUD)) == 3
    assert f"lacks {len(DESCRIPTORS) - 3} of the model's" in capsys.readouterr().err


REFUSED = {
    "empty": (b"", "empty"),
    "error page": (b"<!DOCTYPE html><html><body>Not found</body></html>", "HTML page"),
    "xhtml": (b'<?xml version="1.0"?>\n<html><body/></html>', "HTML page"),
    "cut xml": (XML[:3000], r"line \d+: truncated"),
    "cut between records": (XML.removesuffix(b"</DescriptorRecordSet>\n"), "truncated"),
    "cut gzip": (gzip.compress(XML)[:-9], "truncated"),
    "cut lines": (LINES[:-20], "line 23: truncated"),
    "cut tree line": (TREE[:-3], "truncated"),
    "cut tree": (TREE[: TREE.index(b"\nAnemia")], "stops at C08"),
    "cut table": (CHANGES[:-8].encode(), "line 4: truncated"),
    "no records": (b"<DescriptorRecordSet/>", "no descriptor records"),
    "no name": (XML.replace(b"<String>Mice</String>", b""), r"line \d+: a record lacks"),
    "blank name": (LINES.replace(b'"Mice"', b'" "'), "line 3: a record lacks"),
    "twice": (descriptor_xml(DESCRIPTORS[:1] * 2), "D000818 has two records"),
    "qualifiers": (qualifier_xml(["blood"]), "only qualifiers"),
    "supplement": (b"<SupplementalRecordSet/>", "no supplementary concept"),
    "prose": (b"Some notes.", "not a MeSH"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"desc2026\.gz.*{cause}"):
        load_vocabulary(saved(tmp_path, "desc2026.gz", content), base=VOCABULARY)


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="absent: No such file"):
        load_vocabulary(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no model"):
        load_vocabulary(tmp_path)


@given(cut=st.integers(0, len(XML) - 2))
def test_no_truncated_descriptor_file_passes(tmp_path_factory, cut):
    with pytest.raises(InputError):
        load_vocabulary(saved(tmp_path_factory.getbasetemp(), "cut.xml", XML[:cut]))


@given(*[st.sets(st.sampled_from(DESCRIPTORS))] * 3)
def test_applying_the_differences_gives_the_new_names(old, new, renamed):
    new = [replace(d, name=f"{d.name} II") if d in renamed else d for d in new]
    changed = apply(old, compare(list(old), new))
    assert {(d.ui, d.name) for d in changed} == {(d.ui, d.name) for d in new}


def test_nlms_own_files(shared):
    samples = load_vocabulary(shared / "mesh" / "nlm")
    calcimycin = samples[0]
    assert (len(samples), samples.year, calcimycin.name) == (43, None, "Calcimycin")
    assert "A23187, Antibiotic" in calcimycin.entry_terms
    assert "analogs & derivatives" in calcimycin.allowable_qualifiers
    assert not samples.is_subject[samples.resolve("Review")]


def test_the_folder_that_the_bundled_model_is_built_from(shared):
    vocabulary = load_vocabulary(shared / "mesh")
    assert (vocabulary.year, len(vocabulary)) == (2026, 30_764 + 362 - 2 + 4)
    assert vocabulary.names[vocabulary.resolve("Firmicutes")] == "Bacillota"
    assert vocabulary[vocabulary.resolve("Large Language Models")].tree_numbers
    assert "Tylenol" in vocabulary.extras["D000082"].more_terms
    assert vocabulary.supplementary.name(vocabulary.supplementary.number("C000612089")) == "lecanemab"
    assert vocabulary.supplementary.resolve("semaglutide") is None
    assert len(vocabulary.supplementary.content) < 9e6
