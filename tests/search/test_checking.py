import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.citation import AssignedHeading, Citation, Headings
from meshtag.formats import read
from meshtag.formats.qualifiers import QUALIFIER_UIS
from meshtag.search.display.plain import check_table
from meshtag.search.qualifiers import QUALIFIER_NAMES
from tests.search.papers import STATINS, check, paper, seed_set

SEEDS = seed_set(
    paper(
        "Severe asthma in children",
        "Inhaled β-agonists relieved the wheezing.",
        ["*Asthma/drug therapy", "Humans", "Child"],
        id="1",
        year=2019,
        publication_types=("Review",),
    ),
    paper(
        "Pneumonia and anaemia",
        "Children with severe disease took simvastatin.",
        ["Pneumonia/epidemiology", "Simvastatin", "Humans"],
        concepts=["lecanemab"],
        id="2",
        year=2022,
        publication_types=("Journal Article",),
    ),
    paper(
        "Lung disease in mice",
        mesh=["*Lung Diseases", "Mice"],
        id="3",
        year=2001,
        publication_types=("Letter",),
    ),
)


@pytest.mark.parametrize(
    ("pubmed", "ovid", "expected"),
    [
        ('"Lung Diseases"[mh]', "exp Lung Diseases/", "123"),
        ("lung diseases[MeSH Terms:noexp]", "lung diseases/", "3"),
        ('"Lung Diseases"[majr]', "exp *Lung Diseases/", "13"),
        ('"Lung Diseases"[majr:noexp]', '*"Lung Diseases"/', "3"),
        ('"Asthma/drug therapy"[Mesh]', "Asthma/dt,su [Drug Therapy, Surgery]", "1"),
        ('"Lung Diseases/therapy"[mh]', "th.xs.", "1"),
        ('"epidemiology"[sh]', "ep.fs.", "2"),
        ('"severe asthma"[tiab]', "severe asthma.tw.", "1"),
        ("child*[ti]", "child$.ti.", "1"),
        ("child*[Title/Abstract]", "child$3.ti,ab,kf", "12"),
        ("child[tiab]", "child$2.tw.", ""),
        ("child[tw]", "child", "1"),
        ("anemia[tiab] OR anaemia[tiab]", "an?emia.ti.", "2"),
        ('"beta agonist*"[tiab]', "beta-agonist#.ab.", "1"),
        ('"children inhaled"[tiab]', "(children adj3 inhaled).tw.", ""),
        ('"children severe"[tiab:~1]', "(children adj2 severe).tw.", "2"),
        ('"children severe"[tiab:~2]', "((infants or children) adj3 sever*).tw.", "12"),
        ('"asthma severe"[tiab]', "(asthma adj severe).tw.", ""),
        ("lecanemab[nm]", "lecanemab.nm.", "2"),
        (f'"{STATINS}"[pa]', "Simvastatin.sh.", "2"),
        ("review[pt]", "review.pt.", "1"),
        ("3[pmid]", '"3".ui.', "3"),
        ("2019:2030[dp]", 'exp Lung Diseases/\nlimit 1 to yr="2019 -Current"', "12"),
        ('("2019/01/01"[dp] : "3000"[dp])', "exp Lung Diseases/\nlimit 1 to humans", "12"),
        ("mice[ti] OR asthma[ti] AND humans[mh]", "(mice or asthma).ti. and humans/", "1"),
        (
            "mice[ti]\nanaemia[ti]\n#1 OR #2\n#3 NOT mice[mh]",
            "mice.ti.\nanaemia.ti.\nor/1-2\n3 not Mice/",
            "2",
        ),
    ],
)
def test_terms_find_what_the_databases_would(pubmed, ovid, expected):
    for syntax, text in (("pubmed", pubmed), ("ovid", ovid)):
        result = check(text, SEEDS, syntax)
        assert [line.problems for line in result.lines if line.problems] == []
        assert {seed.id: seed.outcome for seed in result.seeds} == {
            number: "found" if number in expected else "missed" for number in "123"
        }, text


def failure(text, seed):
    [found] = check(text, SEEDS).seeds[seed - 1].failures
    return found


@pytest.mark.parametrize(
    ("text", "seed", "reason", "remedy"),
    [
        ("Lung Diseases/", 1, "not exploded", "exp Asthma/"),
        ("Asthma[mh]", 3, '"Lung Diseases", which is broader', '"Lung Diseases"[mh]'),
        ("Pneumonia[majr]", 2, "not as a major topic", '"Pneumonia"[mh]'),
        ("Pneumonia/su", 2, "not with that qualifier", "exp Pneumonia/"),
        (f'"{STATINS}"[mh]', 2, "a drug of the class", '"Simvastatin"[mh]'),
        ("anemia[tiab]", 2, 'its title has "anaemia"', '"anaemi*"[tiab]'),
        ("wheezing[ti]", 1, "outside the fields", '"wheezing"[tiab]'),
        ("wheez*.tw.", 3, "no abstract", "exp Lung Diseases/"),
    ],
)
def test_a_miss_has_a_reason_and_remedies_that_work(text, seed, reason, remedy):
    found = failure(text, seed)
    assert any(reason in given for given in found.reasons)
    assert remedy in found.remedies
    assert all(check(each, SEEDS).seeds[seed - 1].outcome == "found" for each in found.remedies)


def test_a_seed_that_only_names_a_heading_is_offered_those_words():
    [failure] = check("exp Child/", SEEDS).seeds[1].failures
    assert "its text names exp Child/" in failure.reasons
    assert failure.remedies[0] == "(child*).ti,ab."


def test_the_line_that_loses_a_seed_is_named():
    text = "1 exp Lung Diseases/\n2 child*.tw.\n3 Child/\n4 2 or 3\n5 1 and 4\n6 an?emia.ti.\n7 5 not 6"
    result = check(text, SEEDS)
    assert [line.found for line in result.lines] == [3, 2, 1, 2, 2, 1, 1]
    assert [[found.line for found in seed.failures] for seed in result.seeds] == [[], [7], [4]]
    assert failure(text, 2).reasons == ("NOT removes it, as it matches an?emia.ti.",)
    assert not result.passed


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("exp Astma/", '"Astma" is not a heading of MeSH 2026; did you mean "Asthma"?'),
        ("Firmicutes[mh]", '"Firmicutes" is retired, and now named "Bacillota"'),
        ("Korarchaeota[mh]", "it is retired"),
        ('"Lung Cancer"[mh]', 'entry term or former name of "Lung Neoplasms"'),
        ("lecanemab/", "but a supplementary concept"),
        ("lecanemap[nm]", "not the name of a supplementary concept"),
        ("Aspirin/su", 'does not take the qualifier "surgery"'),
    ],
)
def test_a_wrong_heading_is_named(text, problem):
    [found] = check(text, SEEDS).lines[0].problems
    assert problem in found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("asthma AND wheeze", "automatic term mapping"),
        ("smith[au]", r"field \[au\]"),
        ("french[la]", "only language"),
        ("ast*[tiab]", "4 characters"),
        ("asthma[ti] or wheeze[ti]", "capitals"),
        ("(asthma[ti]", "bracket is not closed"),
        ('"asthma[ti]', "quote is not closed"),
        ("asthma[ti] AND #4", "no line 4"),
        ("(a OR b)[tiab]", "no field tag after a bracket"),
        ("Asthma/zz", "not a qualifier"),
        ("smith.au.", r"field \.au\."),
        ("a.ti. or b.ti. and c.ti.", "add brackets"),
        ("exp Lung Diseases/\nlimit 1 to abstracts", "limit is not evaluated"),
    ],
)
def test_what_cannot_be_evaluated_is_named_and_not_guessed(text, cause):
    result = check(text, SEEDS)
    assert re.search(cause, result.lines[-1].problems[0])
    assert ({seed.outcome for seed in result.seeds}, result.passed) == ({"undecided"}, False)


def test_an_unknown_term_matters_only_where_it_decides():
    assert [s.outcome for s in check("mice[ti] OR smith[au]", SEEDS).seeds] == [
        "undecided",
        "undecided",
        "found",
    ]
    assert [s.outcome for s in check("mice[ti] NOT smith[au]", SEEDS).seeds] == [
        "missed",
        "missed",
        "undecided",
    ]


def test_what_a_record_does_not_say_is_not_guessed():
    seeds = seed_set((Citation(title="x", headings=(AssignedHeading(name="Asthma"),)), Headings()))
    for text in ("Asthma[majr]", "Asthma/dt", "review[pt]", "2020[dp]", "english[la]"):
        [seed] = check(text, seeds).seeds
        assert seed.outcome == "undecided"
        assert "does not say" in seed.failures[0].reasons[0]


@pytest.mark.parametrize(
    "text", ["English[Language]", "english[Filter]", "english.lg.", "asthma.ti.\nlimit 1 to english language"]
)
def test_a_limit_to_english_goes_by_the_records_language(text):
    records = (f"PMID- {n}\nTI  - Asthma\nLA  - {code}\n\n" for n, code in enumerate(["eng", "ger"], 1))
    citations = read(io.BytesIO("".join(records).encode()), name="seeds.nbib")
    seeds = seed_set(*((citation, Headings()) for citation in citations))
    assert [seed.outcome for seed in check(text, seeds).seeds] == ["found", "missed"]


def test_suggested_headings_count_only_where_nlm_gave_none():
    seeds = seed_set(paper("a", suggested=["Asthma"]), paper("b", mesh=["Malaria"], suggested=["Asthma"]))
    assert [seed.outcome for seed in check("Asthma/", seeds).seeds] == [
        "found by suggested headings",
        "missed",
    ]


def test_lines_that_the_result_does_not_use_are_named():
    assert check("a[ti]\nb[ti]\n#2", SEEDS).warnings[0].endswith("does not use these lines: 1")


def test_every_qualifier_has_a_code():
    assert sorted(QUALIFIER_NAMES.values()) == sorted(QUALIFIER_UIS)


WORDS = st.lists(st.sampled_from(["lung", "lungs", "cell", "cellular", "of"]), max_size=5).map(" ".join)


@given(
    st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4, unique=True), WORDS.filter(bool), st.booleans()
)
def test_phrases_match_as_a_regular_expression_does(records, phrase, truncated):
    truncated &= len(phrase) > 3
    pattern = re.compile(rf"\b{phrase}" + ("" if truncated else r"\b"))
    result = check(f'"{phrase}{"*" * truncated}"[tiab]', seed_set(*(paper(*record) for record in records)))
    expected = [any(map(pattern.search, record)) for record in records]
    assert [seed.outcome == "found" for seed in result.seeds] == expected


def test_undecided_seeds_are_counted_and_share_their_reason():
    seeds = seed_set(*(paper("Asthma", id=str(n), year=2020 if n == 1 else None) for n in (1, 2, 3)))
    table = "\n".join(check_table(check('1. asthma.ti.\n2. limit 1 to yr="2015 -Current"', seeds)))
    assert "finds 1 of 3 seeds, and may find 2 more" in table
    assert "Undecided: each of 2, 3" in table
    assert table.count("does not say") == 1
