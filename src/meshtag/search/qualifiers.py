"""The two-letter codes by which searches name qualifiers, and which qualifiers lie below which."""

_CODES = """ab abnormalities|ad administration & dosage|ae adverse effects|ag agonists
aa analogs & derivatives
an analysis|ah anatomy & histology|ai antagonists & inhibitors|bi biosynthesis|bl blood|bs blood supply
cf cerebrospinal fluid|cs chemical synthesis|ci chemically induced|ch chemistry|cl classification
co complications|cn congenital|cy cytology|df deficiency|di diagnosis|dg diagnostic imaging|dh diet therapy
de drug effects|dt drug therapy|ec economics|ed education|em embryology|en enzymology|ep epidemiology
es ethics|eh ethnology|et etiology|ge genetics|gd growth & development|hi history|im immunology|in injuries
ir innervation|is instrumentation|ip isolation & purification|lj legislation & jurisprudence|me metabolism
mt methods|mi microbiology|mo mortality|nu nursing|og organization & administration|ps parasitology
py pathogenicity|pa pathology|pk pharmacokinetics|pd pharmacology|ph physiology|pp physiopathology
po poisoning|pc prevention & control|px psychology|re radiation effects|rt radiotherapy|rh rehabilitation
sc secondary|st standards|sn statistics & numerical data|sd supply & distribution|su surgery
tu therapeutic use|th therapy|to toxicity|tm transmission|tr transplantation|td trends|ul ultrastructure
ur urine|ve veterinary|vi virology"""
QUALIFIER_NAMES = {entry[:2]: entry[3:] for entry in _CODES.replace("\n", "|").split("|")}
_BELOW = {
    "ae": "po to",
    "an": "bl cf ip ur",
    "ah": "bs cy ul em ab ir pa",
    "ch": "ag aa ai cs",
    "co": "sc",
    "cy": "ul",
    "di": "dg",
    "em": "ab",
    "ep": "eh mo",
    "et": "ci co sc cn em ge im mi vi ps tm",
    "me": "bi bl cf df en pk ur",
    "mi": "vi",
    "og": "ec lj st sd td",
    "pd": "ad ae po to ag ai pk",
    "ph": "ge gd im me bi bl cf df en pk ur pp",
    "sn": "ep eh mo sd",
    "su": "tr",
    "th": "dh dt nu pc rt rh su tr",
    "tu": "ad ae po",
}
_BY_NAME = {name: code for code, name in QUALIFIER_NAMES.items()}


def qualifiers_named(text: str, explode: bool) -> set[str]:
    """The qualifier with this code or name, perhaps with those below it. Empty if there is none."""
    text = " ".join(text.lower().split()).replace(" and ", " & ")
    code = _BY_NAME.get(text, text)
    if code not in QUALIFIER_NAMES:
        return set()
    return {QUALIFIER_NAMES[each] for each in [code, *(_BELOW.get(code, "").split() if explode else ())]}
