"""The same two made-up records in every input format, and shorthands for reading and writing."""

import io
import json

import msgspec
import openpyxl

from meshtag.citation import Heading, Headings, Qualifier
from meshtag.formats import read, write
from meshtag.formats.metadata import metadata_of
from meshtag.formats.notation import spell
from meshtag.formats.output import Output

TITLE = "Budesonide for asthma, in children"
ABSTRACT = "AIM: We gave 5% budesonide to 40 naïve children. RESULTS: Wheeze fell (p<0.05) & stayed low."
SECOND = "Malaria in Kenya"
TEXTS = [(TITLE, ABSTRACT), (SECOND, "")]
_ESCAPED = ABSTRACT.replace("&", "&amp;").replace("<", "&lt;")


def article(pmid, title, inside="", after=""):
    return (
        f'<PubmedArticle><MedlineCitation Status="MEDLINE" Owner="NLM"><PMID Version="1">{pmid}</PMID>'
        f"<Article><ArticleTitle>{title}</ArticleTitle>{inside}</Article>{after}</MedlineCitation>"
        "</PubmedArticle>\n"
    )


def article_set(*records, doctype=""):
    return f'<?xml version="1.0"?>\n{doctype}<PubmedArticleSet>\n{"".join(records)}</PubmedArticleSet>\n'


def workbook(*sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


FILES = {
    "jsonl": json.dumps({"id": "11", "title": TITLE, "abstract": ABSTRACT, "headings": [{"ui": "D001249"}]})
    + f'\n{{"id": 12, "title": "{SECOND}", "abstract": null}}\n',
    "medline": f"""
PMID- 11
DP  - 2020 Feb
TI  - Budesonide for asthma,
      in children
AB  - {ABSTRACT}
FAU - Author, A
PT  - Journal Article
TA  - J Tests
MH  - Asthma/*drug
      therapy/epidemiology
LID - 10.1000/one [doi]
SO  - J Tests. 2020.

PMID- 12
TI  - {SECOND}
SO  - J Tests. 2021.
""",
    "pubmed-xml": article_set(
        article(
            11,
            TITLE,
            "<Journal><JournalIssue><PubDate><MedlineDate>2020 Feb-Mar</MedlineDate></PubDate></JournalIssue>"
            '<Title>J Tests</Title></Journal><ELocationID EIdType="doi">10.1000/one</ELocationID>'
            f"<Abstract><AbstractText>{_ESCAPED}</AbstractText></Abstract><AuthorList><Author>"
            "<LastName>Author</LastName><ForeName>A</ForeName></Author></AuthorList>",
            '<MeshHeadingList><MeshHeading><DescriptorName UI="D001249" MajorTopicYN="N">Asthma'
            '</DescriptorName><QualifierName MajorTopicYN="Y">drug therapy</QualifierName></MeshHeading>'
            "</MeshHeadingList>",
        ),
        article(12, SECOND),
    ),
    "ris": f"""TY  - JOUR
T1  - {TITLE}
A1  - Author, A
N2  - {ABSTRACT}
JF  - J Tests
Y1  - 2020/02//
DO  - https://doi.org/10.1000/one
KW  - inhalers
ER  -

TY  - JOUR
TI  - {SECOND}
AB  -
ER  -
""",
    "csv": "Authors,Title,Abstract,Year,Journal,DOI\n"
    f'"Author, A","{TITLE}",{ABSTRACT},2020,J Tests,10.1000/one\n,{SECOND},nan,,,\n',
    "xlsx": workbook(
        [
            ["Authors", "Title", "Abstract", "Year", "Journal", "DOI"],
            ["Author, A", TITLE, ABSTRACT, 2020, "J Tests", "10.1000/one"],
            [None, SECOND],
        ]
    ),
    "bibtex": r"""% Saved by a reference manager
@string{tests = "J Tests"}
@Article{one,
  title = {{Budesonide} for asthma,
           in children},
  author = "Author, A", journal = tests, year = 2020, doi = {10.1000/one},
  % checked against the paper
  abstract = {AIM: We gave 5% budesonide to 40 na{\"\i}ve children.
    RESULTS: Wheeze \emph{fell} (p<0.05) \& stayed low.},
  keywords = {inhalers, steroids}
}
@misc{two, title = "Malaria " # "in Kenya"}
""",
    "endnote-xml": f"""<?xml version="1.0"?><xml><records><record><contributors><authors><author>Author, A
</author></authors></contributors><titles><title><style>Budesonide for asth</style><style face="italic">ma,
in children</style></title><secondary-title>J Tests</secondary-title></titles><dates><year>2020</year></dates>
<abstract><style>{_ESCAPED}</style></abstract><electronic-resource-num>10.1000/one</electronic-resource-num>
</record><record><titles><title>{SECOND}</title></titles></record></records></xml>""",
    "wos": f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Author, A
TI Budesonide for asthma,
   in children
SO J Tests
AB {ABSTRACT}
PY 2020
DI 10.1000/one
ER

PT J
TI {SECOND}
ER

EF
""",
    "bioasq": json.dumps(
        {
            "articles": [
                {"pmid": "11", "title": TITLE, "abstractText": ABSTRACT, "meshMajor": ["Asthma"]},
                {"pmid": 12, "title": SECOND, "abstractText": None},
            ]
        },
        indent=1,
    ),
    "jats": f"""<pmc-articleset><article><front><journal-meta><journal-title>J Tests</journal-title>
</journal-meta><article-meta><article-id pub-id-type="doi">10.1000/one</article-id><title-group>
<article-title>{TITLE}</article-title></title-group><contrib-group><contrib contrib-type="author"><name>
<surname>Author</surname><given-names>A</given-names></name></contrib></contrib-group>
<pub-date><year>2020</year></pub-date><abstract abstract-type="teaser"><p>Read on.</p></abstract>
<abstract><sec><title>AIM</title><p>We gave 5% <italic>budesonide</italic> to 40 na&iuml;ve children.</p></sec
><sec><title>RESULTS:</title><p>Wheeze fell (p&lt;0.05) &amp; stayed low.</p></sec></abstract></article-meta>
</front><back><ref><article-title>Cited</article-title></ref></back></article>
<article><front><article-meta><title-group><article-title>{SECOND}</article-title></title-group>
</article-meta></front></article></pmc-articleset>""",
    "oclc": f"[pmid:11]\t[title:{TITLE}]\t[abstract:{ABSTRACT}]\t[subject:Asthma]\n[title:{SECOND}]\n",
}
FILES = {name: data if isinstance(data, bytes) else data.encode() for name, data in FILES.items()}

SUGGESTED = Headings(
    [
        Heading("D019819", "Budesonide", 0.9, True, (Qualifier("administration & dosage", 0.8, True),)),
        Heading("D003924", "Diabetes Mellitus, Type 2", 0.5, True),
        Heading("D001249", "Asthma", 0.25),
    ],
    publication_types=["Review"],
    mesh_year=2024,
)


def parsed(data, **options):
    return list(read(io.BytesIO(data.encode() if isinstance(data, str) else data), **options))


def bare(citations):
    return [msgspec.structs.replace(citation, original=None) for citation in citations]


def texts(data, **options):
    return [(citation.title, citation.abstract) for citation in parsed(data, **options)]


def salvaged(data, **options):
    """The titles that could be read, and each skipped record's line and cause."""
    errors = []
    titles = [citation.title for citation in parsed(data, on_error=errors.append, **options)]
    return titles, [(error.line, error.cause) for error in errors]


def metadata(citation):
    return metadata_of(citation, Output(io.BytesIO()))


def written(citations, format, headings=SUGGESTED, **options):
    stream = io.BytesIO()
    write(((citation, headings) for citation in citations), stream, format, **options)
    return stream.getvalue()


def left_out(citations, format):
    """What the conversion says that it had no place for."""
    said = []
    written(citations, format, warn=said.append)
    return said[0].partition(": ")[2].split("; ") if said else []


def subjects(citation):
    """A record's text, and its labels and keywords by whose they are."""
    record = metadata(citation)
    return (
        citation.title,
        citation.abstract,
        *(list(map(spell, found)) for found in (record.mesh, record.supplementary)),
        record.keywords,
    )
