import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.errors import MeshtagError, UsageError
from meshtag.search.concepts import ConceptBuilder
from meshtag.search.draft import lines_of
from meshtag.search.drafting import draft_search
from meshtag.search.free_text import variants, without_redundant
from meshtag.search.report import numbered
from meshtag.search.selection import Selector
from meshtag.search.syntax import PARSERS, SYNTAXES
from tests.search.papers import (
    FIELDS,
    STATINS,
    STRAY,
    THESAURUS,
    TRIALS,
    ULTRASOUND,
    check,
    paper,
    query,
    seed_set,
)

STATIN_PAPERS = [
    paper(f"{drug} after {event}", f"{drug} was given.", [drug, STATINS, "Humans"])
    for drug, event in [
        ("Atorvastatin", "stroke"),
        ("Simvastatin", "surgery"),
        ("Pravastatin", "birth"),
        ("Simvastatin", "dialysis"),
    ]
]


def terms(concept):
    return {term.text for term in concept.terms}


def test_a_concept_needs_no_heading():
    required = {concept.name: concept for concept in draft_search(seed_set(*FIELDS)).required}
    assert set(required) == {"Glioblastoma", "tumor treating fields"}
    fields = required["tumor treating fields"]
    assert {"tumor treating field*", "tumour treating field*", "ttfields"} <= terms(fields)
    assert {term.kind for term in fields.terms} == {"text"}


def test_an_acronym_brings_its_long_form_and_its_heading():
    seeds = [paper(f"HIFU for {site}", suggested=[ULTRASOUND]) for site in ("fibroids", "tremor", "glaucoma")]
    seeds.append(paper("HIFU in bone", "We used high-intensity focused ultrasound (HIFU)."))
    [concept] = draft_search(seed_set(*seeds)).required
    assert {"hifu", ULTRASOUND} <= terms(concept)
    assert any(text.startswith("high intensity focused ultrasound") for text in terms(concept))


def test_a_phrase_brings_the_heading_that_it_names():
    seeds = [paper(f"HIFU for lung cancer {n}", mesh=[ULTRASOUND, "Lung Neoplasms"]) for n in range(4)]
    draft = draft_search(seed_set(*seeds))
    assert {concept.name for concept in draft.concepts} == {ULTRASOUND, "Lung Neoplasms"}
    assert any({"Lung Neoplasms", "lung cancer*"} <= terms(concept) for concept in draft.required)


def test_entry_terms_that_the_vocabulary_lacks_are_known():
    seeds = seed_set(*FIELDS)
    assert '"Head and Neck Neoplasms"[mh]' in query(seeds, wanted=["head and neck cancers"])
    assert '"pulmonary cancer*"[tiab]' in query(seeds, wanted=["Lung Neoplasms"])


def test_an_age_group_is_offered_with_its_heading_but_not_required():
    seeds = [paper(f"Asthma {n}: children", mesh=["Asthma", "Child"]) for n in range(4)]
    asthma, child = draft_search(seed_set(*seeds)).concepts
    assert (asthma.required, child.required) == (True, False)
    assert {"Child", "child*"} <= terms(child)


def test_several_statins_mean_the_class_and_its_members():
    [concept] = draft_search(seed_set(*STATIN_PAPERS)).required
    assert concept.name == STATINS
    assert {"Simvastatin", "statin*", "rosuvastatin", "pitavastatin"} <= terms(concept)


def test_a_comparator_that_all_seeds_share_does_not_hide_the_class():
    drugs = ["Atorvastatin", "Pravastatin", "Atorvastatin", "Pravastatin"]
    seeds = [paper(f"{drug} or simvastatin {n}", mesh=[drug, "Simvastatin"]) for n, drug in enumerate(drugs)]
    [concept] = draft_search(seed_set(*seeds)).required
    assert {STATINS, "rosuvastatin"} <= terms(concept)


def test_one_statin_means_only_itself():
    found = query(seed_set(*STATIN_PAPERS[1::2]))
    assert '"Simvastatin"[mh]' in found
    assert "pravastatin" not in found


def test_headings_are_exploded_where_the_seeds_meet():
    names = ["Asthma", "Pneumonia", "Asthma", "Pneumonia"]
    seeds = seed_set(*(paper(f"{name} {n}", mesh=[name]) for n, name in enumerate(names)))
    [concept] = draft_search(seeds).required
    assert [term.text for term in concept.terms if term.kind == "heading"] == ["Lung Diseases"]
    assert {"asthma*", "pneumoni*", "pulmonary disease*"} <= terms(concept)


def test_a_supplementary_concept_is_searched_as_one():
    seeds = seed_set(*(paper(f"Lecanemab {n}", mesh=["Humans"], concepts=["lecanemab"]) for n in range(3)))
    assert query(seeds).startswith('"lecanemab"[nm] OR "lecanemab"[tiab]')


def test_a_stray_seed_is_named_and_changes_nothing():
    draft = draft_search(seed_set(*FIELDS, STRAY))
    assert query(seed_set(*FIELDS, STRAY)) == query(seed_set(*FIELDS))
    assert draft.misfits == (6,)
    assert draft.warnings == ("not found, since they do not fit the other seeds: 999",)


def test_a_concept_that_a_seed_lacks_is_shown_and_can_be_required():
    seeds = seed_set(*FIELDS, paper("Tumor treating fields in mice", mesh=["Mice"], id="7"))
    draft = draft_search(seeds)
    assert [(c.name, c.required, len(c.seeds())) for c in draft.concepts] == [
        ("tumor treating fields", True, 7),
        ("Glioblastoma", False, 6),
    ]
    chosen = draft_search(seeds, wanted=["glioblastoma multiforme"])
    assert [concept.name for concept in chosen.required] == ["tumor treating fields", "Glioblastoma"]
    assert chosen.warnings == ("not found, since they lack Glioblastoma: 7",)


def test_a_concept_or_one_term_can_be_left_out():
    assert "glioblastoma" not in query(seed_set(*FIELDS), unwanted=["Glioblastoma"]).lower()
    assert "treating" not in query(seed_set(*FIELDS), unwanted=["tumor treating fields"])
    found = query(seed_set(*STATIN_PAPERS), unwanted=["pitavastatin"])
    assert "pitavastatin" not in found
    assert "rosuvastatin" in found


def test_what_is_asked_for_survives_a_broader_term_that_is_left_out():
    found = query(seed_set(*FIELDS), wanted=["recurrent glioblastoma"], unwanted=["glioblastoma"])
    assert '"recurrent glioblastoma' in found
    assert '"Glioblastoma"[mh]' not in found


def test_a_needless_exclusion_is_named_as_it_was_typed():
    warnings = draft_search(seed_set(*FIELDS), unwanted=["statins"]).warnings
    assert warnings == ("statins was to be left out, but no seed has it",)


def test_a_study_design_is_not_silently_taken_for_its_topic():
    for term, count in (("randomised controlled trial", 1), (TRIALS, 0)):
        warnings = draft_search(seed_set(*FIELDS), wanted=[term]).warnings
        assert sum("filter by publication type" in warning for warning in warnings) == count


def test_a_further_concept_is_not_widened_to_a_heading_that_no_seed_has():
    seeds = seed_set(paper("Asthma", mesh=["Asthma"]), paper("Asthma and pneumonia", mesh=["Pneumonia"]))
    asthma, above = (
        ConceptBuilder(seeds).of_heading(THESAURUS.descriptor(name)) for name in ("Asthma", "Lung Diseases")
    )
    assert Selector([above], [], np.ones(2, bool))._generous(asthma, []).headings == asthma.headings


@pytest.mark.parametrize(
    "choices",
    [
        {"wanted": ["()"]},
        {"wanted": ["ca*"]},
        {"wanted": ["x1"], "unwanted": ["x1"]},
        {"wanted": ["asthma OR glioblastoma multiforme"], "unwanted": ["Glioblastoma"]},
    ],
)
def test_a_choice_that_cannot_be_searched_is_refused(choices):
    with pytest.raises(UsageError):
        draft_search(seed_set(*FIELDS), **choices)


def test_seeds_with_nothing_in_common_are_joined_with_or():
    names = ["Asthma", "Malaria", "Anemia", "Aspirin"]
    seeds = seed_set(*(paper(f"On {name}", mesh=[name]) for name in names))
    assert all(f'"{name}"[mh]' in query(seeds) for name in names)
    assert "share no concept" in draft_search(seeds).warnings[0]


@pytest.mark.parametrize("papers", [[], [paper("zzz")], [paper("", mesh=["Humans"])]])
def test_seeds_without_topics_give_no_search(papers):
    with pytest.raises(MeshtagError, match="no search can be drafted"):
        draft_search(seed_set(*papers))


def test_a_record_given_twice_is_one_seed_and_ids_stay_distinct():
    seeds = seed_set(FIELDS[0], FIELDS[0], paper("Other", id="100"), paper("Last"))
    assert [seed.label for seed in seeds.seeds] == ["100", "100 (2)", "record 4"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("rat", {"rat", "rats"}),  # too short to truncate
        ("pain", {"pain*"}),
        ("diabetes", {"diabet*"}),
        ("child", {"child*"}),
        ("gene", {"gene", "genes"}),  # gene* would bring "general"
        ("stem cell", {"stem cell*"}),
        ("pediatric tumors", {f"{a} {b}*" for a in ("pediatric", "paediatric") for b in ("tumor", "tumour")}),
    ],
)
def test_truncation_is_safe_and_spellings_are_added(words, expected):
    assert {" ".join(found) for found in variants(tuple(words.split()), THESAURUS.background)} == expected


def test_a_phrase_that_another_finds_is_dropped():
    phrases = [("severe", "asthma"), ("asthma*",), ("asthmatic",), ("asthma", "x"), ("lung",), ("lungs",)]
    assert without_redundant(phrases) == [("asthma*",), ("lung",), ("lungs",)]


WORDS = [
    "asthma",
    "Wilson's disease",
    "head and neck",
    "NOT",
    "adj3",
    "5-HT",
    "β-blockers",
    "exp",
    "use",
    "1",
]
WORDS += ['x") OR (y*', "[tiab]", "#2", "a/b.ti.", "Sjögren", "肺炎", "limit 1 to", "next", "$", "anaemia"]
NAMES = [
    "Asthma",
    "Pneumonia",
    "Head and Neck Neoplasms",
    "Diabetes Mellitus, Type 2",
    "Simvastatin",
    STATINS,
]
PAPERS = st.builds(
    paper,
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join),
    mesh=st.lists(st.sampled_from(NAMES), max_size=2, unique=True),
    suggested=st.lists(st.sampled_from(NAMES), min_size=1, max_size=2, unique=True),
)


@given(st.lists(PAPERS, min_size=1, max_size=5))
def test_a_draft_passes_its_own_check_line_by_line(papers):
    seeds = seed_set(*papers)
    draft = draft_search(seeds)
    lines = lines_of(draft.required)
    assert lines[-1].seeds >= set(range(len(seeds))) - set(draft.misfits)
    for name in PARSERS:
        result = check(numbered(lines, SYNTAXES[name]), seeds)
        assert result.syntax == name
        assert [(line.found, line.problems) for line in result.lines] == [(len(n.seeds), ()) for n in lines]
        [line] = check(SYNTAXES[name].write(lines[-1].query), seeds).lines
        assert (line.found, line.undecided, line.problems) == (len(lines[-1].seeds), 0, ())
