"""NLM's labels, authors' keywords, our suggestions and a person's decisions stay apart."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.citation import Heading, Headings, Qualifier
from meshtag.corpus.filters import Selection
from meshtag.errors import UsageError
from meshtag.formats import OUTPUTS, corpus_line, pack, reviewed_headings, unpack
from meshtag.formats.notation import spell
from meshtag.mesh import Concept, Concepts, Descriptor, Vocabulary
from tests.formats.examples import FILES, article, article_set, left_out, parsed, subjects, written

RECORD_FORMATS = ["csv", "xlsx", "ris", "bibtex", "medline", "pubmed-xml"]
NAMES = {"D001249": "Asthma", "D006801": "Humans", "D002675": "Child, Preschool", "D006073": "Gout"}
CONCEPTS = [
    Concept("C000612089", "lecanemab", (), ("D001249",)),
    Concept("C000001", "2,3-toyol (salt)/base", (), ("D001249",)),
    Concept("C000002", "Toy syndrome", (), ("D001249",), 3),
]
VOCABULARY = Vocabulary.of(
    (Descriptor(*pair) for pair in NAMES.items()), 2026, supplementary=Concepts.of(CONCEPTS)
)
ASTHMA, HUMANS, CHILD, GOUT = (Heading(ui, name, 0.5) for ui, name in NAMES.items())
LECANEMAB, TOYOL, SYNDROME = (Heading(concept.ui, concept.name, 0.5) for concept in CONCEPTS)
INDEXED = """PMID- 1
TI  - Asthma in children
PT  - Journal Article
PT  - Letter
RN  - 12-34-5 (2,3-toyol (salt)/base)
RN  - 0 (Gout)
MH  - Asthma/drug therapy
MH  - Child, Preschool
MH  - Gout
MH  - Humans
OT  - Smart inhaler
"""


def convert(citations, format, headings, **options):
    return written(citations, format, headings, vocabulary=VOCABULARY, **options)


@given(
    st.lists(
        st.sampled_from(["Humans", "Child, Preschool", "Asthma/*drug therapy", "Old Name"]), unique=True
    ),
    st.lists(st.sampled_from(["Humans", "Asthma", "human", "Gout/diagnosis", "cough, chronic"]), unique=True),
    st.lists(st.sampled_from(RECORD_FORMATS), min_size=1, max_size=3),
)
def test_headings_and_keywords_stay_apart_through_any_chain_of_formats(headings, keywords, formats):
    lines = ["PMID- 1", "TI  - One", *(f"MH  - {h}" for h in headings), *(f"OT  - {k}" for k in keywords)]
    citations = parsed("\n".join([*lines, ""]))
    for format in formats:
        once = written(citations, format)
        citations = parsed(once)
        assert subjects(citations[0]) == ("One", "", headings, [], keywords)
        assert format == "xlsx" or written(citations, format) == once


@pytest.mark.parametrize("format", RECORD_FORMATS)
def test_mesh_among_a_reference_managers_keywords_stays_mesh(format):
    data = "TY  - JOUR\nTI  - One\nKW  - Humans\nKW  - Smart Inhaler\nKW  - Asthma/*drug therapy\nER  - \n"
    once = written(parsed(data), format)
    assert subjects(parsed(once)[0])[2:] == (["Humans", "Asthma/*drug therapy"], [], ["Smart Inhaler"])
    assert b"Asthma [meshtag]" not in once


def test_a_keyword_does_not_stand_in_for_a_suggestion():
    once = written(
        parsed("PMID- 1\nTI  - One\nMH  - Humans\nOT  - Asthma\n"), "ris", Headings([HUMANS, ASTHMA])
    )
    assert b"Asthma [meshtag]" in written(parsed(once), "ris", Headings([HUMANS, ASTHMA])) == once


@pytest.mark.parametrize(
    ("note", "rest"),
    [
        ("<p>Publication type: Review [meshtag]</p>", ""),
        ('<div data-schema-version="8"><p>Old [meshtag]</p>\n</div>', ""),
        ("<p>Mine</p><p>Old [meshtag]</p>", "N1  - <p>Mine</p>\r\n"),
    ],
)
def test_our_notes_are_replaced_after_going_through_zotero(note, rest):
    once = written(parsed(f"TY  - JOUR\nTI  - One\nN1  - {note}\nER  - \n"), "ris", Headings())
    assert once.decode() == f"TY  - JOUR\r\nTI  - One\r\n{rest}ER  - \r\n\r\n"


def test_our_marks_are_replaced_in_zoteros_table():
    data = "Title,Notes,Manual Tags\nOne,<p>Mine</p><p>Old [meshtag]</p>,Gout [meshtag]; mine\n"
    assert written(parsed(data), "csv").splitlines()[1].startswith(b"One,<p>Mine</p>, mine,")


def test_the_list_of_headings_survives_zotero():
    data = "TY  - JOUR\nTI  - One\nKW  - Gout\nKW  - Asthma/prevention & control\n"
    [citation] = parsed(f"{data}N1  - <p>MeSH headings: Asthma/prevention &amp; control</p>\nER  - \n")
    assert subjects(citation)[2:] == (["Asthma/prevention & control"], [], ["Gout"])


@pytest.mark.parametrize("name", FILES)
def test_only_formats_that_state_the_indexing_method_can_be_selected_by_it(name):
    manual, citation = Selection(indexing_methods=("manual",)), parsed(FILES[name])[0]
    if name in ("jsonl", "pubmed-xml"):
        assert manual(citation)
    else:
        with pytest.raises(UsageError, match="do not say"):
            manual(citation)


def test_a_records_own_supplementary_concepts_are_read():
    lists = (
        '<ChemicalList><Chemical><NameOfSubstance UI="D1">Gold</NameOfSubstance></Chemical><Chemical>'
        '<NameOfSubstance UI="C000001">toyol</NameOfSubstance></Chemical></ChemicalList>'
        '<SupplMeshList><SupplMeshName Type="Disease" UI="C000002">Toy syndrome</SupplMeshName>'
        "</SupplMeshList>"
    )
    [citation] = parsed(article_set(article(1, "One", after=lists)))
    assert [(c.ui, c.name) for c in citation.supplementary] == [
        ("C000001", "toyol"),
        ("C000002", "Toy syndrome"),
    ]
    line = corpus_line(citation)
    assert (
        json.loads(line)["supplementary"]
        == [c.ui for c in parsed(line)[0].supplementary]
        == ["C000001", "C000002"]
    )
    assert [c.name for c in parsed(INDEXED)[0].supplementary] == [TOYOL.name]
    for name in ("pubmed-xml", "medline"):
        assert [citation.supplementary for citation in parsed(FILES[name])] == [(), None]
        assert [parsed(corpus_line(citation))[0].supplementary for citation in parsed(FILES[name])] == [
            (),
            None,
        ]


@pytest.mark.parametrize(
    "format", [name for name in OUTPUTS if name in [*RECORD_FORMATS, "jsonl", "table", "html"]]
)
def test_suggested_concepts_are_written_and_replaced(format):
    suggested = Headings([ASTHMA], supplementary=[LECANEMAB, TOYOL, SYNDROME])
    once = convert(parsed(INDEXED), format, suggested)
    text = str(parsed(once)[0].original.cells) if format == "xlsx" else once.decode()
    assert "lecanemab" in text and "Toy syndrome" in text
    if format in RECORD_FORMATS:
        assert subjects(parsed(once)[0]) == subjects(parsed(INDEXED)[0])
        again, direct = (parsed(convert(parsed(data), format, Headings())) for data in (once, INDEXED))
        assert again == direct


WITH_SEMICOLONS = ["CYCD3;1 protein, Arabidopsis", "malic enzyme 2; human", "pir2 protein, S pombe;"]


@pytest.mark.parametrize("format", RECORD_FORMATS)
def test_a_concepts_name_is_not_cut_at_its_semicolon(format):
    names = [*WITH_SEMICOLONS, "lecanemab"]
    concepts = [Heading("", name, 0.5) for name in names]
    bare = "PMID- 1\nTI  - One\nMH  - Humans\nOT  - mine\n"
    [own] = parsed(written(parsed(bare + "".join(f"RN  - 0 ({name})\n" for name in names)), format))
    assert ([concept.name for concept in own.supplementary], subjects(own)[-1]) == (names, ["mine"])

    once = written(parsed(bare), format, Headings([ASTHMA], supplementary=concepts))
    assert subjects(parsed(once)[0]) == subjects(parsed(bare)[0])
    again, direct = (parsed(written(parsed(data), format, Headings())) for data in (once, bare))
    assert again == direct

    for kept in (concepts[:2], concepts[2:]):
        for citations in ([own], parsed(bare)):
            final = Headings([HUMANS], supplementary=kept)
            [back] = parsed(written(citations, format, final, reviewed=True))
            decided = reviewed_headings(back)
            assert [label.name for label in (*decided, *decided.supplementary)] == [
                label.name for label in (HUMANS, *kept)
            ]
            assert subjects(back)[-1] == ["mine"]


@pytest.mark.parametrize("format", ["jsonl", "csv", "tsv", "table", "html"])
def test_warnings_show(format):
    assert b"not-english" in written(parsed(INDEXED), format, Headings(warnings=["not-english"]))


@pytest.mark.parametrize("output", [*RECORD_FORMATS, "jsonl"])
@pytest.mark.parametrize("source", RECORD_FORMATS)
def test_a_persons_decisions_are_written_and_read_back(source, output):
    [citation] = parsed(convert(parsed(INDEXED), source, Headings(supplementary=[SYNDROME])))
    starred = Heading(ASTHMA.ui, "Asthma", 1, True, (Qualifier("genetics", 1, True),))
    final = Headings(
        [starred, HUMANS], publication_types=["Journal Article", "Review"], supplementary=[LECANEMAB]
    )
    once = convert([unpack(pack(citation))], output, final, reviewed=True)
    [back] = parsed(once)
    text = str(back.original.cells) if output == "xlsx" else once.decode()
    for gone in ("Preschool", "Gout", "drug therapy", "Letter", "toyol", "Toy syndrome", "automatic"):
        assert gone not in text
    if output != "jsonl":
        assert subjects(back)[2:] == (["Asthma/*genetics", "Humans"], [], ["Smart inhaler"])
    decided = reviewed_headings(back, VOCABULARY)
    assert [(h.ui, spell(h)) for h in decided] == [(ASTHMA.ui, "Asthma/*genetics"), (HUMANS.ui, "Humans")]
    assert ([c.ui for c in decided.supplementary], decided.publication_types) == (
        [LECANEMAB.ui],
        final.publication_types,
    )
    assert reviewed_headings(citation, VOCABULARY) is None


def test_headings_that_a_person_left_alone_keep_their_lines():
    data = "TY  - JOUR\nTI  - One\nKW  - Asthma / genetics*\nGout\nHumans\nER  - \n"
    starred = Heading("", "Asthma", 1, True, (Qualifier("genetics", 1, True),))
    once = convert(parsed(data), "ris", Headings([starred, HUMANS, CHILD]), reviewed=True)
    assert b"KW  - Asthma / genetics*\r\nHumans\r\nKW  - Child, Preschool [meshtag]" in once
    assert b"chosen in review by a person" in once


ZOTERO = """@article{key, title = {Wheeze}, author = {Ouma, Ann and others}, doi = {10.1000/a},
  keywords = {Aged, Aged, 80 and over, Child, Child, Preschool, Diabetes Mellitus, Type 2/therapy, to read}}
"""


def test_a_heading_with_commas_is_whole_among_keywords_with_commas_between_them():
    headings = ["Aged", "Aged, 80 and over", "Child", "Child, Preschool", "Diabetes Mellitus, Type 2/therapy"]
    for data in (ZOTERO, *(written(parsed(ZOTERO), format) for format in RECORD_FORMATS)):
        assert subjects(parsed(data)[0])[2:] == (headings, [], ["to read"])


@pytest.mark.parametrize(
    ("keywords", "headings", "others"),
    [
        ("Humans; Students; Nursing", ["Humans", "Students", "Nursing"], []),
        ("Students, Nursing", [], ["Students", "Nursing"]),
    ],
)
def test_other_keywords_are_not_joined(keywords, headings, others):
    (citation,) = parsed(f"@article{{key, title = {{Wheeze}}, keywords = {{{keywords}}}}}")
    assert subjects(citation)[2:] == (headings, [], others)


@pytest.mark.parametrize("kept", ["Child", "Child, Preschool"])
def test_a_rejected_heading_takes_no_part_of_another_out_of_the_keywords(kept):
    data = written(parsed(ZOTERO), "bibtex", Headings([Heading("", kept, 1)]), reviewed=True)
    assert f"keywords = {{{kept}, to read}}" in data.decode()
    assert subjects(parsed(data)[0])[2:] == ([kept], [], ["to read"])


def test_what_is_left_out_is_named_as_the_file_names_it():
    assert left_out(parsed("Key,Title,DOI\nAB12,Wheeze,10.1000/a\n"), "ris") == ["Key"]
    assert left_out(parsed(ZOTERO), "ris") == ["citation keys", '"and others" after the authors']
    assert b"others" not in written(parsed(ZOTERO), "ris")


def test_a_concept_has_its_uri_in_json_lines():
    line = json.loads(written(parsed(ZOTERO), "jsonl", Headings([ASTHMA], supplementary=[LECANEMAB])))
    assert line["supplementary"][0]["uri"] == "http://id.nlm.nih.gov/mesh/C000612089"
