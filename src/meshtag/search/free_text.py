"""From a name or a seed's words to the phrases to search for: spellings, plurals and safe truncation."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, product

import Stemmer

from meshtag.search.background import Background
from meshtag.search.text_index import Words, shared_start, words_in
from meshtag.text.terms import spellings
from meshtag.text.words import STOP_WORDS, singular

SHORTEST_STEM = 4  # PubMed truncates no shorter one
_SHORTEST_CUT = 6  # letters that must be left when a word is cut short of its singular
_STRANGERS = 0.5  # truncation may bring in other words this common, beside the word's own forms
_MOST_SPELLINGS = 4
_LONGEST_PHRASE = 6
# MeSH names many drugs as salts, such as Quetiapine Fumarate, and authors seldom do.
_SALTS = frozenset(
    """acetate besylate bromide calcium cilexetil citrate dihydrochloride etexilate fumarate furoate
    hydrobromide hydrochloride maleate medoxomil mesylate palmitate phosphate potassium sodium succinate
    sulfate tartrate xinafoate""".split()  # noqa: SIM905
)
_DRUG_ENDINGS = ("ine", "one", "in", "an", "ide", "ib", "ol", "ole", "il", "ast", "ir", "ac", "pium")


@lru_cache(1 << 14)
def natural_phrases(term: str) -> tuple[Words, ...]:
    """A MeSH term as authors write it, unless it is a chemical's systematic name."""
    *_, form = spellings(term)
    words = words_in(form)
    if len(words) == 2 and words[1] in _SALTS and words[0].endswith(_DRUG_ENDINGS) and len(words[0]) > 7:
        words = words[:1]
    is_formula = re.search(r"[()\[\]]|\d,\d", form) or sum(word.isdigit() for word in words) > 1
    return (words,) if not is_formula and len(words) <= _LONGEST_PHRASE and is_searchable(words) else ()


def is_searchable(words: Words) -> bool:
    content = [word for word in words if word not in STOP_WORDS and not word.isdigit()]
    return bool(content) and len("".join(words)) > 2 and "".join(words).isascii()


@lru_cache(1 << 14)
def _stem(word: str) -> str:
    return str(Stemmer.Stemmer("english").stemWord(word))  # threads may not share a stemmer


def _numbers(word: str, background: Background) -> list[str]:
    """A word, and its known singular and plural."""
    base = singular(word)
    alike = background.completions(base[: max(len(base) - 2, 3)] + "*")
    return list(dict.fromkeys([word, *(other for other in alike if singular(other) == base)]))


def _endings(word: str, alone: bool, background: Background) -> list[str]:
    """A phrase's last word: truncated if that is safe, or else in each of its known forms."""
    if len(word) < 3 or not word.isalpha() or word in STOP_WORDS:
        return [word]
    forms = _numbers(word, background)
    shared = shared_start(forms)
    if len(shared) < SHORTEST_STEM:
        return forms
    is_cut = alone and background.count(word) > 1  # of a rarer word, too little is known
    lengths = (len(_stem(word)), len(shared) - 1)
    cuts = [shared[:length] for length in sorted(lengths) if is_cut and length >= _SHORTEST_CUT]
    for stem in [*cuts, shared]:
        reached = background.completions(stem + "*")
        if not alone or _is_safe(reached, forms):
            return [shared_start([word, *reached]) + "*"] if reached.keys() - {word} else [word]
    return forms


def _is_safe(reached: dict[str, int], forms: list[str]) -> bool:
    """Whether truncation mostly finds a word's own forms and derivatives."""
    if (total := sum(reached.values())) <= 3:
        return True
    family = sum(count for word, count in reached.items() if word in forms or _stem(word) == _stem(forms[0]))
    return total <= (1 + _STRANGERS) * family + 3


def variants(words: Words, background: Background) -> list[Words]:
    """The phrases that together find these words in any spelling and number."""
    *leading, last = map(background.spellings, words)
    endings = [end for word in last for end in _endings(word, len(words) == 1, background)]
    beginnings = islice(product(*leading), _MOST_SPELLINGS)
    return [(*beginning, end) for beginning in beginnings for end in dict.fromkeys(endings)]


def _fits(pattern: str, word: str) -> bool:
    return word.startswith(pattern[:-1]) if pattern.endswith("*") else word == pattern


def contains(phrase: Words, part: Words) -> bool:
    """Whether `part` is found wherever `phrase` is."""
    starts = range(len(phrase) - len(part) + 1)
    return any(all(map(_fits, part, phrase[start:])) for start in starts)


def without_redundant(phrases: Iterable[Words]) -> list[Words]:
    """The phrases that find something which the others do not, in their order."""
    distinct = list(dict.fromkeys(phrases))
    by_start: dict[str, list[Words]] = {}
    for phrase in distinct:
        by_start.setdefault(phrase[0][:SHORTEST_STEM], []).append(phrase)

    def is_redundant(phrase: Words) -> bool:
        others = (other for word in phrase for other in by_start.get(word[:SHORTEST_STEM], ()))
        return any(other != phrase and contains(phrase, other) for other in others)

    return [phrase for phrase in distinct if not is_redundant(phrase)]
