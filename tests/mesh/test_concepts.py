"""Supplementary concepts, and the tables that add to a year of MeSH."""

import gzip
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.errors import InputError
from meshtag.mesh import Concept, Concepts, Vocabulary, load_vocabulary
from meshtag.mesh.hierarchy import Mesh
from meshtag.mesh.nlm_files import read_concepts
from meshtag.mesh.vocabulary import Journal
from meshtag.progress import Progress
from tests.mesh.files import CONCEPTS, concept_xml, descriptor_xml
from tests.toy import DESCRIPTORS, DISEASE, DRUG, UI, VOCABULARY

WITH_CONCEPTS = Vocabulary.of(DESCRIPTORS, 2024, supplementary=Concepts.of(CONCEPTS))
STORED = Path(__file__).parent.parent / "stored" / "concepts-1.msgpack"
TABLE = "ui\tname\tsynonyms\theading_mapped_to\tclass\n" + "".join(
    f"{c.ui}\t{c.name}\t{'|'.join(c.terms)}\t{','.join(c.mapped_to)}\t{c.concept_class}\n" for c in CONCEPTS
)
PLACES = "DescriptorUI\tMeSH\ttree_numbers\n" + "".join(
    f"{d.ui}\t{d.name}\t{'|'.join(d.tree_numbers)}\n" for d in DESCRIPTORS
)


def folder_of(folder, **files):
    (folder / "desc2024.xml").write_bytes(descriptor_xml(DESCRIPTORS))
    for name, text in files.items():
        (folder / f"{name}.tsv").write_text(text, encoding="utf-8")
    return load_vocabulary(folder)


terms = st.text("aBß é,-1", min_size=1, max_size=8).map(lambda text: " ".join(text.split())).filter(bool)
uis = st.integers(0, 999).map("C{:06}".format) | st.integers(0, 10**9 - 1).map("C{:09}".format)
mapped = st.lists(st.sampled_from(list(UI.values())), max_size=3, unique=True).map(tuple)
concepts = st.builds(
    Concept, uis, terms, st.lists(terms, max_size=3).map(tuple), mapped, st.sampled_from([None, 1, 6])
)


@given(st.lists(concepts, unique_by=lambda concept: concept.ui, max_size=8))
def test_a_table_gives_back_what_it_was_given(listed):
    table = Concepts(Concepts.of(listed).content)
    assert len(table) == len(listed)
    mapping = table.mapping(VOCABULARY.numbers, len(VOCABULARY))
    for concept in listed:
        number = table.number(f"http://id.nlm.nih.gov/mesh/{concept.ui.lower()}")
        assert table[number] == concept
        assert table.name(table.resolve(concept.name.upper())).casefold() == concept.name.casefold()
        assert {VOCABULARY.uis[n] for n in mapping[[number]].indices} == set(concept.mapped_to)
    assert table.resolve("nothing") is table.number("C999999") is None


def test_a_table_of_many_blocks():
    listed = [Concept(f"C{number:06}", f"name {number}") for number in range(1000)]
    table = Concepts.of(reversed(listed))
    assert (list(table), table.resolve("NAME  777")) == (listed, 777)


def test_a_vocabulary_stores_its_concepts_beside_it(tmp_path):
    path = tmp_path / "vocabulary.json.gz"
    WITH_CONCEPTS.save(path)
    assert list(load_vocabulary(tmp_path).supplementary) == CONCEPTS
    VOCABULARY.save(path)
    assert (list(tmp_path.iterdir()), len(Vocabulary.load(path).supplementary)) == ([path], 0)


def test_format_1_opens():
    assert list(Concepts.load(STORED)) == CONCEPTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (STORED.read_bytes()[:-5], "not a readable"),
        (msgspec.msgpack.encode({"format_version": 2}), "newer meshtag"),
    ],
)
def test_a_damaged_or_newer_table_is_refused(tmp_path, content, cause):
    (tmp_path / "table").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Concepts.load(tmp_path / "table")


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(concept_xml(CONCEPTS)),
        TABLE.encode(),
        (
            "\ufeffConcepts\n\n" + TABLE.replace("\t", ";").replace("heading_mapped_to", "Heading Mapped To")
        ).encode(),
    ],
    ids=["xml", "table", "spreadsheet"],
)
def test_a_file_of_concepts_keeps_the_descriptors_that_it_joins(tmp_path, content):
    (tmp_path / "supp2026.gz").write_bytes(content)
    vocabulary = load_vocabulary(tmp_path / "supp2026.gz", base=VOCABULARY)
    assert (list(vocabulary), vocabulary.year, list(vocabulary.supplementary)) == (
        DESCRIPTORS,
        2024,
        CONCEPTS,
    )


def test_a_file_of_descriptors_keeps_the_concepts(tmp_path):
    (tmp_path / "desc2025.xml").write_bytes(descriptor_xml(DESCRIPTORS))
    assert list(load_vocabulary(tmp_path, base=WITH_CONCEPTS).supplementary) == CONCEPTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (concept_xml(CONCEPTS)[:-40], "truncated"),
        (concept_xml(CONCEPTS[:1] * 2), "C000002 has two records"),
        (concept_xml(CONCEPTS).replace(b"C537748", b"537748"), r"line \d+: a record lacks"),
        (TABLE[:-6].encode(), "line 4: truncated"),
        (TABLE.replace("\t3\n", "\tplant\n").encode(), "line 3: the class 'plant'"),
        (TABLE.replace("\t", ",").encode(), "line 3: a row has more cells"),
        (TABLE.replace("\tWheezing", '\t"Wheezing').encode(), r'line 3: a quote \("\) opens'),
        (TABLE.replace("\tlecanemab\t", '\t"lecanemab\t').encode(), r'line 4: a quote \("\) opens'),
        (TABLE.replace("Wheezing", "Sj\xf6gren").replace("\n", "\r\n").encode("cp1252"), "line 3: not UTF-8"),
        (TABLE.replace("name", "label").encode(), "needs the columns"),
        (PLACES.replace("C15.378", "C15.3").encode(), "line 16: truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    (tmp_path / "file2026").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_vocabulary(tmp_path / "file2026", base=VOCABULARY)


def test_a_name_is_not_cut_at_an_entity_or_a_tag(tmp_path):
    path, doctype = tmp_path / "supp2026.xml", b'<!DOCTYPE SupplementalRecordSet SYSTEM "unread.dtd">\n<Supp'
    content = concept_xml(CONCEPTS[:1]).replace(b"<Supp", doctype, 1)
    path.write_bytes(content.replace(b"bevonium", b"b&eacute;vo<i>ni</i>um"))
    assert read_concepts(path).concepts[0].name == "b\u00e9vonium"


def test_a_quoted_cell_may_hold_quotes_and_line_ends(tmp_path):
    path = tmp_path / "supp2026.tsv"
    path.write_text(TABLE.replace("\tbevonium", '\t"bevo\nnium ""B"""').replace("-irmb", ' 3"'))
    first, _, last = load_vocabulary(path, base=VOCABULARY).supplementary
    assert (first.name, last.terms) == ('bevo nium "B"', ('lecanemab 3"',))


@pytest.mark.parametrize(
    ("listed", "warning"),
    [
        (CONCEPTS, ""),
        (CONCEPTS[:1], "lacks 2 of the model's 3 supplementary concepts"),
        ([*CONCEPTS, Concept("C000003", "toyol", (), ("D099001",), 1)], "lacks (such as D099001)"),
    ],
)
def test_concepts_that_do_not_fit_the_model_get_a_warning(tmp_path, capsys, listed, warning):
    (tmp_path / "supp2026.xml").write_bytes(concept_xml(listed))
    load_vocabulary(tmp_path / "supp2026.xml", base=WITH_CONCEPTS, progress=Progress(visible=True))
    said = capsys.readouterr().err
    assert (warning in said, bool(said)) == (True, bool(warning))


def test_the_tree_says_that_a_concept_is_not_in_it():
    with pytest.raises(KeyError, match=r"is a supplementary concept.*maps to 'Aspirin'"):
        Mesh(WITH_CONCEPTS).parents("bevonium")


def test_a_table_of_places_moves_adds_and_drops(tmp_path):
    table = PLACES.replace("C15.378", "C16").replace("D008288\tMalaria\tC01.610\n", "")
    table += "D099001\tWheeze\tC08.381.900\nD099002\tNight Wheeze\tC08.381.900.100\nD099003\tAudit\tV02.100\n"
    (tmp_path / "trees2025.tsv").write_text(table)
    vocabulary = load_vocabulary(tmp_path / "trees2025.tsv", base=VOCABULARY)
    by_name = {descriptor.name: descriptor for descriptor in vocabulary}
    assert (vocabulary.year, by_name["Anemia"].tree_numbers, "Malaria" in by_name) == (2025, ("C16",), False)
    assert by_name["Asthma"] == VOCABULARY[VOCABULARY.resolve("Asthma")]
    assert by_name["Wheeze"].allowable_qualifiers == by_name["Night Wheeze"].allowable_qualifiers == DISEASE
    assert (by_name["Audit"].allowable_qualifiers, by_name["Audit"].descriptor_class) == ((), 2)


def test_a_concept_that_became_a_descriptor_hands_over_what_it_had(tmp_path):
    vocabulary = folder_of(
        tmp_path,
        supplementary=TABLE,
        pharmacological_actions="DescriptorUI\tPharmActionUI\nC000612089\tD000900\nC000002\tD000901\n",
        changes="ui\tname_2024\tname_2026\tkind\nD099001\t\tLecanemab\tnew\nD000740\tAnemia\tAnaemia\trenamed\n",
        trees2025=PLACES.replace("C15.378", "C16"),
    )
    new = vocabulary[vocabulary.numbers["D099001"]]
    assert (new.entry_terms, new.allowable_qualifiers, new.tree_numbers) == (("lecanemab-irmb",), DRUG, ())
    assert list(vocabulary.supplementary) == CONCEPTS[:2]
    assert [vocabulary.extras[ui].actions for ui in ("D099001", "C000002")] == [("D000900",), ("D000901",)]
    assert (vocabulary.year, vocabulary.names[vocabulary.identify("C16")]) == (2026, "Anaemia")


def test_a_folders_tables_serve_training(tmp_path):
    (tmp_path / "supp2024.xml").write_bytes(concept_xml(CONCEPTS, actions=["D000900"]))
    vocabulary = folder_of(
        tmp_path,
        terms="DescriptorUI\tTermName\nD001241\tAspirin\nD001241\tEcotrin\nD001241\tEcotrin\n",
        ontology_synonyms="ui\tsynonym\tontology\nD001241\tASA\tchebi\n",
        journals="medline_ta\ttitle\tbroad_subject_terms\tmesh\n"
        "J Wheeze\tJournal of wheeze.\tAllergy|Pediatrics\tAsthma/therapy*; Child*\n",
    )
    extras = vocabulary.extras[UI["Aspirin"]]
    assert (extras.more_terms, extras.synonyms, extras.scope_note) == (
        ("Ecotrin",),
        ("ASA",),
        "About D001241.",
    )
    assert vocabulary.extras["C000002"].actions == ("D000900",)
    assert vocabulary.journals == [
        Journal("J Wheeze", "Journal of wheeze", ("Allergy", "Pediatrics"), ("Asthma", "Child"))
    ]


def test_accents_saved_as_separate_characters_are_composed(tmp_path):
    path = tmp_path / "supp2026.xml"
    path.write_bytes(concept_xml([Concept("C000002", "be\u0301vonium", (), ("D001241",), 1)]))
    assert read_concepts(path).concepts[0].name == "b\u00e9vonium"


def test_a_name_is_whole_wherever_its_block_is_cut():
    concepts = [
        Concept(f"C{n:06}", f"β-{'name' * (n % 97)}", ("term" * (n % 13),) * (n % 2), (), 1)
        for n in range(600)
    ]
    table = Concepts.of(concepts)
    assert [table.name(number) for number in range(600)] == [concept.name for concept in concepts]
