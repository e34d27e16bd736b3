import random

import pytest

from meshtag.errors import InputError
from meshtag.search.draft import SearchConcept, SearchTerm, lines_of, query_of
from meshtag.search.reading import read_strategy, without_references
from meshtag.search.report import numbered
from meshtag.search.syntax import SYNTAXES
from tests.search.papers import FIELDS, check, seed_set


def concept(*terms):
    return SearchConcept("", True, tuple(SearchTerm(kind, text, (0,)) for kind, text in terms))


CONCEPTS = [
    concept(("heading", "Asthma"), ("text", "lung disease*"), ("text", "head and neck cancer*")),
    concept(
        ("heading", "Head and Neck Neoplasms"), ("supplementary", "lecanemab"), ("text", "wilson's 5 ht")
    ),
]
LINES = {
    "pubmed": """#1 "Asthma"[mh]
#2 "lung disease*"[tiab] OR "head and neck cancer*"[tiab]
#3 #1 OR #2
#4 "Head and Neck Neoplasms"[mh]
#5 "lecanemab"[nm]
#6 "wilson's 5 ht"[tiab]
#7 #4 OR #5 OR #6
#8 #3 AND #7
""",
    "ovid": """1. exp Asthma/
2. (lung disease* or "head and neck cancer*").ti,ab.
3. 1 or 2
4. exp "Head and Neck Neoplasms"/
5. "lecanemab".nm.
6. ("wilson's 5 ht").ti,ab.
7. 4 or 5 or 6
8. 3 and 7
""",
    "cochrane": """#1 [mh Asthma]
#2 ((lung NEXT disease*) OR ("head and neck" NEXT cancer*)):ti,ab
#3 #1 OR #2
#4 [mh "Head and Neck Neoplasms"]
#5 "lecanemab":ti,ab,kw
#6 ("wilson's 5 ht"):ti,ab
#7 #4 OR #5 OR #6
#8 #3 AND #7
""",
    "ebsco": """S1 (MH "Asthma+")
S2 TI ("lung disease*" OR "head and neck cancer*") OR AB ("lung disease*" OR "head and neck cancer*")
S3 S1 OR S2
S4 (MH "Head and Neck Neoplasms+")
S5 TX "lecanemab"
S6 TI "wilson's 5 ht" OR AB "wilson's 5 ht"
S7 S4 OR S5 OR S6
S8 S3 AND S7
""",
}


@pytest.mark.parametrize("name", SYNTAXES)
def test_each_syntax_as_lines(name):
    assert numbered(lines_of(CONCEPTS), SYNTAXES[name]) == LINES[name]


def test_one_query_has_brackets_in_place_of_references():
    concepts = [concept(("heading", "Asthma"), ("text", "asthma*")), concept(("text", "child*"))]
    assert [syntax.write(query_of(concepts)) for syntax in SYNTAXES.values()] == [
        '("Asthma"[mh] OR "asthma*"[tiab]) AND ("child*"[tiab])',
        "(exp Asthma/ or (asthma*).ti,ab.) and ((child*).ti,ab.)",
        "([mh Asthma] OR (asthma*):ti,ab) AND ((child*):ti,ab)",
        '((MH "Asthma+") OR TI "asthma*" OR AB "asthma*") AND (TI "child*" OR AB "child*")',
    ]


def test_names_and_words_cannot_leave_their_quotes():
    node = query_of([concept(("heading", 'A "b"[ti] OR c*'), ("text", 'x") NOT (y'))])
    assert SYNTAXES["pubmed"].write(node) == '"A b ti OR c"[mh] OR "x not y"[tiab]'
    assert SYNTAXES["ovid"].write(node) == 'exp "A b ti OR c"/ or ("x not y").ti,ab.'


def texts(text):
    strategy = read_strategy(text, "s.txt")
    return strategy.syntax, {line.number: line.text for line in strategy.lines}


@pytest.mark.parametrize(
    "text",
    [
        "1. exp Asthma/\n2. wheez*.tw.\n3. 1 or 2\n",
        "exp Asthma/\r\n\r\nwheez*.tw.\r\n1 or 2",
        "\ufeff1\texp Asthma/\t1,234\n2\twheez*.tw.\t5\n3\t1 or 2\t1236",
        "Database: Ovid MEDLINE(R)\nSearch Strategy:\n-----\n"
        "1  exp Asthma/ (12)\n2  wheez*.tw. (5)\n3  1 or 2 (17)",
        "My review\n1) exp Asthma/\nFree text\n2) wheez*.tw.\n3) 1 or\n   2",
    ],
)
def test_an_ovid_strategy_as_people_save_it(text):
    assert texts(text) == ("ovid", {1: "exp Asthma/", 2: "wheez*.tw.", 3: "1 or 2"})


@pytest.mark.parametrize(
    "text",
    [
        '#1 "Asthma"[mh]\n#2 #1 AND child[ti]',
        "“Asthma”[mh]\n#1 AND child[ti]",
        '#2 Search: #1 AND child[ti] Sort by: Most Recent\n#1 Search: "Asthma"[mh]',
        '1. "Asthma"[mh]\n2. #1\n   AND child[ti]',
        'Search number,Query,Results\n2,#1 AND child[ti],"1,200"\n1,"""Asthma""[mh]",9000\n',
        'My history\n\nQUERY ; Search Number\r#1 AND child[ti]; 2.0\r;\r"""Asthma""[mh]";1',
    ],
)
def test_a_pubmed_strategy_as_people_save_it(text):
    assert texts(text) == ("pubmed", {1: '"Asthma"[mh]', 2: "#1 AND child[ti]"})


def test_the_filters_of_a_history_are_searched():
    _, lines = texts('Search number,Query,Filters\n1,asthma[ti],"Humans, Free full text"')
    assert lines == {1: 'asthma[ti] AND "Humans"[filter] AND "Free full text"[filter]'}


def test_pubmed_lines_joined_as_appendices_print_them():
    _, lines = texts("1. asthma[ti]\n2. wheeze[ti]\n3. 1 and (#2 or 1)\n4. 12345 OR 23456")
    assert (lines[3], lines[4]) == ("#1 AND (#2 OR #1)", "12345 OR 23456")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "s.txt: holds no search"),
        ("1. a.ti.\n1. b.ti.", "s.txt, line 2: two lines have the number 1"),
        ("1. a.ti.\nb.ti.\n2. 1", "s.txt, line 2: 'b.ti.' has no number"),
        (LINES["cochrane"], "not PubMed's or Ovid's syntax"),
        (LINES["ebsco"], "not PubMed's or Ovid's syntax"),
        ("a" * 200_001, "at most 200,000 characters"),
        ("a[ti]\n" * 2_001, "at most 2,000 lines"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_strategy_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_strategy(text, "s.txt")


def test_references_are_written_out_for_pubmed_within_a_limit():
    strategy = read_strategy('a[ti]\n#1 OR "#1"[ti]', "s.txt")
    assert without_references(strategy, "s.txt") == ["a[ti]", '(a[ti]) OR "#1"[ti]']
    doubling = "\n".join(["a[ti]", *(f"#{n} OR #{n}" for n in range(1, 60))])
    assert not check(doubling, seed_set(*FIELDS)).passed
    with pytest.raises(InputError, match="too long"):
        without_references(read_strategy(doubling, "s.txt"), "s.txt")


PIECES = [
    *"""( ( ) ) " " [ ] AND OR NOT and or not adj adj2 #1 #2 1 2 #99 * $ $2 ? # / /dt , . : - ~ exp limit to
    yr= or/1-2 and/2-1 .ti. .ti,ab. .mp. .pt. .sh. .fs. .ui. .xx. [mh] [tiab] [majr:noexp] [tiab:~2] [dp] [pt]
    [sh] [nm] [pa] [pmid] [] Asthma glioblastoma tumor field* 2020:2021 é 肺 ٣ ² \\ \x00""".split(),  # noqa: SIM905
    *"\t\n",
]


@pytest.mark.parametrize("syntax", ["pubmed", "ovid"])
def test_no_text_makes_a_parser_fail(syntax):
    rng, seeds, evaluated = random.Random(0), seed_set(*FIELDS[:2]), 0
    for _ in range(500):
        if rng.random() < 0.5:
            text = "".join(rng.choice(PIECES) + rng.choice(["", " ", " "]) for _ in range(rng.randint(1, 8)))
        else:
            text = LINES[syntax]
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(len(text))
                text = text[:at] + rng.choice(PIECES) + text[at + rng.randint(0, 4) :]
        try:
            result = check(text, seeds, syntax)
        except InputError:
            continue
        evaluated += 1
        assert all(seed.failures or seed.outcome.startswith("found") for seed in result.seeds), text
    assert evaluated > 350


@pytest.mark.parametrize("syntax", ["pubmed", "ovid"])
@pytest.mark.parametrize(
    "text", ["(" * 5_000, "a AND b NOT " * 2_000 + "c", "a adj " * 2_000 + "b"], ids=range(3)
)
def test_deep_nesting_is_named(syntax, text):
    [line] = check(text, seed_set(*FIELDS), syntax).lines
    assert line.undecided == len(FIELDS)
    assert line.problems[0].startswith("cannot evaluate")
