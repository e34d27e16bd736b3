"""Made-up records in each catalogue format. Each has Asthma/therapy as its own heading, and a local field."""

import json

import pymarc
from pymarc import Field, Indicators, Subfield

TITLE = "Wheeze in naïve children"
ENGLISH = (
    "We gave budesonide to the children of two towns, and most of them were better for it within a year."
)
FRENCH = (
    "Nous avons donné du budésonide aux enfants de deux villes, et la plupart allaient mieux après un an."
)
ASTHMA = "http://id.nlm.nih.gov/mesh/D001249"


def field(tag, indicators, *subfields):
    return Field(tag, Indicators(*indicators), [Subfield(text[0], text[1:]) for text in subfields])


def marc_record(*more, identifier="b1"):
    record = pymarc.Record(leader="00000nam a2200000 i 4500", force_utf8=True)
    record.add_field(
        Field("001", data=identifier),
        Field("008", data="200101s2020    xx " + " " * 17 + "eng d"),
        field("245", "00", f"a{TITLE} /", "cAnn Author."),
        field("520", "3 ", f"a{FRENCH}"),
        field("520", "3 ", f"a{ENGLISH}"),
        field("650", " 0", "aLungs."),
        field("650", " 2", "aAsthma", "xtherapy."),
        *more,
        field("952", "  ", "aShelf $4"),
    )
    return record


def oai(*payloads):
    deleted = '<record><header status="deleted"><identifier>oai:x:0</identifier></header></record>'
    records = (
        f"<record><header><identifier>oai:x:{number}</identifier></header><metadata>{payload}</metadata></record>"
        for number, payload in enumerate(payloads, 1)
    )
    return (
        '<?xml version="1.0"?>\n<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/" '
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><responseDate>2024-01-01</responseDate>\n'
        f"<ListRecords>{deleted}\n{''.join(records)}\n{deleted}<resumptionToken>next</resumptionToken>"
        "</ListRecords></OAI-PMH>\n"
    )


MARCXML = pymarc.record_to_xml(marc_record(), namespace=True).decode()
DUBLIN_CORE = f"""<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"
 xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{TITLE}</dc:title><dc:subject>Lungs</dc:subject>
<dc:subject xsi:type="dcterms:MESH">Asthma--therapy</dc:subject><dc:description>Thesis</dc:description>
<dc:description>{FRENCH}</dc:description><dc:description>{ENGLISH}</dc:description>
<dc:rights>Shelf $4</dc:rights></oai_dc:dc>"""
MODS = f"""<mods xmlns="http://www.loc.gov/mods/v3">
  <titleInfo><title>{TITLE}</title></titleInfo>
  <abstract lang="fre">{FRENCH}</abstract><abstract lang="eng">{ENGLISH}</abstract>
  <subject><topic>Lungs</topic></subject>
  <subject authority="mesh"><topic>Asthma</topic><topic>therapy</topic></subject>
  <note>Shelf $4</note>
</mods>"""
DATACITE = f"""<resource xmlns="http://datacite.org/schema/kernel-4">
<identifier identifierType="DOI">10.1000/1</identifier><titles><title>{TITLE}</title></titles>
<subjects><subject>Lungs</subject><subject valueURI="{ASTHMA}">Asthma/therapy</subject></subjects>
<descriptions><description descriptionType="Abstract" xml:lang="fr">{FRENCH}</description>
<description descriptionType="Abstract" xml:lang="en">{ENGLISH}</description></descriptions>
<version>Shelf $4</version></resource>"""
DATACITE_JSON = {
    "doi": "10.1000/1",
    "titles": [{"title": TITLE}],
    "subjects": [{"subject": "Lungs"}, {"subject": "Asthma/therapy", "subjectScheme": "MeSH"}],
    "descriptions": [{"description": text, "descriptionType": "Abstract"} for text in (FRENCH, ENGLISH)],
    "version": "Shelf $4",
}
CSL = {
    "id": "b1",
    "type": "thesis",
    "title": TITLE,
    "abstract": ENGLISH,
    "keyword": "Lungs, Asthma/therapy",
    "custom": {"shelf": "Shelf $4", "mesh": [{"name": "Asthma/therapy"}]},
}
_ROW = f'1/2,,{TITLE},"{FRENCH}","{ENGLISH}",Lungs,Asthma/therapy::{ASTHMA}::600,Shelf $4\r\n'

# Each has two records.
FILES = {
    "marc": marc_record().as_marc() * 2,
    "marcxml": oai(MARCXML, MARCXML),
    "mrk": f"{marc_record()}\n".replace("$4", "{dollar}4") * 2,
    "oai-dc": oai(DUBLIN_CORE, DUBLIN_CORE),
    "mods": f'<modsCollection xmlns="http://www.loc.gov/mods/v3">{MODS}<!-- next -->{MODS}</modsCollection>',
    "datacite-xml": oai(DATACITE, DATACITE),
    "datacite-json": json.dumps({"data": [{"attributes": DATACITE_JSON}] * 2, "meta": {"total": 2}}),
    "csl-json": json.dumps([CSL] * 2, indent=2),
    "dspace-csv": "id,collection,dc.title[],dc.title[en_US],dc.description.abstract[fr],"
    f"dc.description.abstract[en_US],dc.subject,dc.subject.mesh[en],local.note\r\nu1,{_ROW}u2,{_ROW}",
}
FILES = {name: data if isinstance(data, bytes) else data.encode() for name, data in FILES.items()}
