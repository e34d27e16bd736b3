"""Reading what the lexicon is made from. A text is a list of lower-case words."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from meshtag.text.language import FOREIGN_FUNCTION_WORDS
from meshtag.text.words import STOP_WORDS, pieces

_LETTERS = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s")
_LIFE_SCIENCES = re.compile(
    "medic|patholog|anatom|physiolog|biolog|botan|zoolog|genetic|chemi|psych|surg|dent|pharma|drug|narcotic|"
    "immun|neuro|ophthalm|obstet|embryo|bacteri|virolog|ecolog|animal|plant|cytolog|histolog|radiolog|"
    "entomolog|ornitholog|mycolog|statistic|body|vertebrate|mammal|bird|fish|insect|horse|cattle|dog|health|"
    "fung|virus|organism|homo|ruminant|ichthy|sport|crim|vessel|food|evolution|paleont"
)


def words_of(text: str) -> list[str]:
    found = _LETTERS.findall(text.lower())
    return found if text.isascii() else [piece for word in found for piece in pieces(word)]


def records(path: Path) -> Iterator[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def english_words(text: str) -> list[str]:
    """The words of a MEDLINE text, without the translations that some abstracts end with."""
    words = words_of(text)
    if len(FOREIGN_FUNCTION_WORDS.intersection(words)) < (4 if len(words) > 40 else 1):
        return words
    sentences = map(words_of, _SENTENCE_END.split(text))
    return [word for each in sentences if {"the", "of", "and", "with"} & set(each) for word in each]


def record_words(record: dict) -> list[str]:
    return english_words(record["title"]) + english_words(record["abstract"])


def document_counts(texts: Iterable[list[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for words in texts:
        counts.update(set(words))
    return counts


def written(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


def wordnet(folder: Path) -> tuple[list[list[str]], dict[str, list[list[str]]]]:
    """Every synset's lemmas and gloss; and those of each topic outside the life sciences."""
    texts, names, by_topic = [], {}, defaultdict(list)
    for part in ("noun", "verb", "adj", "adv"):
        for line in (folder / f"data.{part}").read_text("utf-8").splitlines():
            if line.startswith(" "):
                continue
            head, gloss = line.split("|", 1)
            fields = head.split()
            lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            texts.append(words_of(" ".join([*lemmas, gloss])))
            if part == "noun":
                names[fields[0]] = lemmas[0]
            if topic := re.search(r";c (\d+) n", head):
                by_topic[topic[1]].append(texts[-1])
    return texts, {
        names[key]: each for key, each in by_topic.items() if not _LIFE_SCIENCES.search(names[key])
    }


def content(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in STOP_WORDS]
