"""Ages stated in a text, as MEDLINE's age groups."""

import re

import numpy as np

from meshtag.arrays import Array
from meshtag.text.batch import Batch
from meshtag.text.tokens import word_hash

# In years: from the first, up to but not including the second.
AGE_GROUPS = {
    "D007231": (0, 1 / 12),  # Infant, Newborn
    "D007223": (1 / 12, 2),  # Infant
    "D002675": (2, 6),  # Child, Preschool
    "D002648": (6, 13),  # Child
    "D000293": (13, 19),  # Adolescent
    "D055815": (19, 25),  # Young Adult
    "D000328": (19, 45),  # Adult
    "D008875": (45, 65),  # Middle Aged
    "D000368": (65, 200),  # Aged
    "D000369": (80, 200),  # Aged, 80 and over
}
_FROM, _UNTIL = np.array(list(AGE_GROUPS.values())).T
_CUES = np.array([word_hash(word) for word in ("age", "aged", "old", "older")], np.uint32)
_YEARS_IN = {"y": 1.0, "m": 1 / 12, "w": 1 / 52, "d": 1 / 365}

_NUMBER = r"\d{1,3}(?:\.\d+)?(?![\d%]|\.\d)"
_UNIT = r"(?:years?|yrs?|y|months?|mo|weeks?|wks?|days?)\b"
_AMOUNT = (
    rf"(?P<low>{_NUMBER})(?:[\s-]*(?P<low_unit>{_UNIT}))?"
    rf"(?:\s*\(?(?P<link>[-–—~]|to|and|±|\+/-|[,;]? ?sd[ =:]*)"
    rf"\s*(?P<high>{_NUMBER})[\s)-]*(?P<unit>{_UNIT})?)?"
)
_LEAD = (
    r"(?P<lead>(?:[\s:=,(\[<>≤≥+/±-]|(?:of|was|were|is|from|between|ranged?|ranging|groups?|mean|median|sd|at|"
    r"diagnosis|onset|the|patients|participants|over|above|under|below|least|than|less|more)\b){1,16})"
)
_CUE_WORDS = re.compile(r"age[ds]?\b"), re.compile(r"old(?:er|s)?\b")  # apart, they are found sooner
_AFTER_CUE = re.compile(
    _LEAD + _AMOUNT + r"(?P<tail> (?:or|and) (?:older|over|above|more|younger|less|under))?"
)
_BEFORE_CUE = re.compile(
    rf"(?P<lead>(?:over|above|under|below|younger than|[<>≤≥]) ?)?(?<![\d.]){_AMOUNT}"
    r"(?P<tail> (?:or|and))?[\s-]*(?:of )?$"
)
_RANGE = re.compile(r"[^.]{0,30}?range[d ,:=]*(?P<lead>from |of )?" + _AMOUNT + "(?P<tail>)")


def age_spans(text: str) -> list[tuple[float, float]]:
    """The least and greatest age, in years, of each statement such as "aged 45-70 years" or "3-week-old"."""
    text = text.lower()
    found = []
    for cue in (found for word in _CUE_WORDS for found in word.finditer(text)):
        if text[cue.start() - 1 : cue.start()].isalpha() or text.endswith("gestational ", 0, cue.start()):
            continue
        before = text[max(0, cue.start() - 40) : cue.start()]
        earlier = _BEFORE_CUE.search(before) if cue[0][0] == "o" or before.endswith(" of ") else None
        if earlier and (earlier["unit"] or earlier["low_unit"]):
            found.append(_span(earlier))
        elif cue[0] not in ("old", "olds") and (later := _AFTER_CUE.match(text, cue.end())):
            found.append(_span(later, "over" if cue[0] == "older" else ""))
            if spread := _RANGE.match(text, later.end()):
                found.append(_span(spread))
    return [(low, high) for low, high in found if low <= high < 120]


def _span(found: re.Match[str], implied: str = "") -> tuple[float, float]:
    unit = _YEARS_IN[(found["unit"] or found["low_unit"] or "y")[0]]
    low = float(found["low"]) * (_YEARS_IN[found["low_unit"][0]] if found["low_unit"] else unit)
    if found["high"]:
        high = float(found["high"]) * unit
        is_deviation = found["link"] in ("±", "+/-") or "sd" in found["link"]
        return (max(low - high, 0), low + high) if is_deviation else (low, high)
    words = f"{found['lead']} {found['tail']} {implied}"
    if re.search(r"[<≤]|under|below|less|younger", words):
        return 0, low - 0.01
    if re.search(r"[>≥]|over|above|least|more|older|\b(or|and)\b", words):
        return low, max(low, 79)
    return low, low


def age_groups(batch: Batch) -> Array:
    """Records by `AGE_GROUPS`: 1 if a stated age falls in the group, -1 if none does, 0 if none is stated."""
    tokens = batch.tokens
    said = np.zeros((len(batch), len(AGE_GROUPS)), np.float32)
    for row in set(tokens.row[np.isin(tokens.word, _CUES, kind="sort")].tolist()):
        if spans := age_spans(f"{batch.titles[row]}. {batch.abstracts[row]}"):
            low, high = np.array(spans).T[:, :, None]
            said[row] = 2 * ((low < _UNTIL) & (high >= _FROM)).any(axis=0) - 1
    return said
