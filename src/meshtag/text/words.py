"""Spelling-blind words: one form for plurals, British spelling, accents, Greek letters and letter case."""

import re
import unicodedata
from functools import lru_cache

CHUNK = re.compile(r"[^\W_]+")

STOP_WORDS = frozenset(
    """a about above after again against all almost also although always am among an and another any are as
    at be because been before being between both but by can could did do does done due during each either
    else especially et etc for from further had has have having he her here herein his how however i if in
    into is it its itself just may might more moreover most mostly much must nearly neither no nor not of
    often on only onto or other our out over own per perhaps quite rather s same seem seen several she
    should since so some such than that the their them then there thereby therefore these they this those
    though through thus to too under until up upon us used using various very via vs was we were what when
    where whereas whether which while who whom whose why will with within without would yet you
    your""".split()  # noqa: SIM905
)

_GREEK = {
    code: f" {unicodedata.name(chr(code)).split()[-1].lower().replace('lamda', 'lambda')} "
    for code in range(ord("α"), ord("ω") + 1)
}
_PIECE = re.compile(r"[^\W\d_]+|\d+")

# These rules serve to make two spellings equal, not to spell well: they may alter an American word too.
_BRITISH = re.compile(
    r"(?P<e>[ao]e(?=[a-z]{2})|oe(?=a))|(?P<or>(?<=[a-z]{2})our(?=(s|ed|ing|al|ally|able|ite)?$))"
    r"|(?P<z>(?<=[a-z]{3}[iy])s(?=(e|ed|ing|ation|ations|er|ers)$))|(?P<er>(?<=[a-z][tb])re(?=s?$))"
    r"|(?P<ulf>ulph)|(?P<l>(?<=[a-z]{3}e)ll(?=(ing|ed)$))|(?P<leuk>leuc(?=[oe]))|(?P<gram>gramme)"
    r"|(?P<aging>^ageing)|(?P<log>(?<=[ao])logue)|(?P<ense>(?<=^...)ence(?=s?$))|(?P<inum>inium$)"
)
_MAYBE_BRITISH = re.compile(r"ae|oe|our|is[eia]|ys[eia]|tre|bre|ulph|ell[ie]|leuc|mme|agei|gue|ence|inium")
_IRREGULAR = dict(
    pair.split(":")
    for pair in """children:child women:woman men:man mice:mouse feet:foot teeth:tooth geese:goose
    lice:louse calves:calf leaves:leaf wives:wife midwives:midwife wolves:wolf bacteria:bacterium
    fungi:fungus nuclei:nucleus bacilli:bacillus stimuli:stimulus loci:locus emboli:embolus thrombi:thrombus
    calculi:calculus bronchi:bronchus alveoli:alveolus glomeruli:glomerulus menisci:meniscus nevi:nevus
    ganglia:ganglion mitochondria:mitochondrion criteria:criterion phenomena:phenomenon
    spermatozoa:spermatozoon atria:atrium sera:serum ova:ovum epithelia:epithelium indices:index
    matrices:matrix cortices:cortex testes:testis analyses:analysis diagnoses:diagnosis
    metastases:metastasis prostheses:prosthesis crises:crisis hypotheses:hypothesis syntheses:synthesis
    headaches:headache niches:niche species:species series:series diabetes:diabetes herpes:herpes news:news
    lenses:lens lens:lens gases:gas biases:bias bias:bias pancreas:pancreas exercises:exercise""".split()  # noqa: SIM905
)
_PLURALS = [
    (re.compile(ending), singular)
    for ending, singular in [
        (r"(?<=..)ies$", "y"),
        (r"(?<=[^aeo]us)es$|(?<=ss)es$|(?<=x)es$|(?<=[cs]h)es$|(?<=[ti]o)es$", ""),
        (r"(?<=...[rcmnthl]o)ses$", "sis"),
        (r"(?<=...[^e]a)e$", ""),
        (r"(?<=..[^sui])s$", ""),
    ]
]


def pieces(chunk: str) -> list[str]:
    """Split letters and digits into lower-case parts without accents: `IL1β` gives il, 1, beta."""
    if chunk.isascii() and chunk.isalpha():
        return [chunk.lower()]
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFKD", chunk).casefold().translate(_GREEK)
        chunk = "".join(character for character in chunk if character.isalnum() or character == " ")
    return _PIECE.findall(chunk.lower())


def singular(piece: str) -> str:
    if piece in _IRREGULAR:
        return _IRREGULAR[piece]
    if piece.endswith(("s", "ae")) and piece not in STOP_WORDS:
        for ending, replacement in _PLURALS if piece.endswith(("es", "ae")) else _PLURALS[-1:]:
            if found := ending.search(piece, max(0, len(piece) - 3)):
                return piece[: found.start()] + replacement
    return piece


def singular_noun(piece: str) -> str:
    """`singular`, but a plural never gives a stop word: "toes" gives "toe", and "theses" "thesis"."""
    one = singular(piece)
    if one != piece and (one in STOP_WORDS or len(one) < 4) and piece.endswith("es"):
        return piece[:-2] + "is" if piece.endswith("eses") else piece[:-1] if piece.endswith("oes") else one
    return one


def american(piece: str) -> str:
    if piece in STOP_WORDS or not _MAYBE_BRITISH.search(piece):
        return piece
    return _BRITISH.sub(lambda found: found.lastgroup or "", piece)


@lru_cache(maxsize=1 << 16)
def _words_of(chunk: str) -> tuple[str, ...]:
    return tuple(american(singular(piece)) for piece in pieces(chunk))


def words(text: str) -> list[str]:
    """The words of a text, in order, stop words and numbers included."""
    joined = unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "")
    return [word for chunk in CHUNK.findall(joined) for word in _words_of(chunk)]
