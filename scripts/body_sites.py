"""Makes `src/meshtag/data/body-sites.safetensors` from the bundled vocabulary.

    python scripts/body_sites.py

A site is a part of the body that MeSH names in one word. Its adjectives are those that take that word's place
among the terms of a descriptor ("Renal Failure", "Kidney Failure"), or that are formed on its root.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np

from meshtag.arrays import Array
from meshtag.mesh import BUNDLED_MODEL, Vocabulary
from meshtag.mesh.vocabulary import FILE_NAME
from meshtag.models.stack.senses.site_table import FILE, SiteTable
from meshtag.text.tokens import word_hash
from meshtag.text.words import STOP_WORDS, words

Bag = frozenset[str]

ORGANS = ("A01", "A02", "A03", "A04", "A05", "A06", "A07", "A08", "A09", "A14", "A17")
ANYWHERE = ("A01.941", "A10", "A11")  # transplants, tissues and cells
LEAST_EXCHANGES = 3
NOUN_ENDING = re.compile(r"(um|us|is|as|a|e|y)$")
ADJECTIVE_ENDINGS = ("al", "eal", "ial", "ic", "ac", "ar", "ary", "ian", "ine", "ile", "ous")
LONGEST_FRAME = 4


def bag(term: str) -> Bag:
    return frozenset(words(term)) - STOP_WORDS


def exchanges(terms: list[set[Bag]]) -> dict[str, Counter[str]]:
    """For each word, the number of descriptors in whose terms each other word takes its place."""
    found = defaultdict[str, Counter[str]](Counter)
    for own in terms:
        fillers = defaultdict(set)
        for term in own:
            for word in term if len(term) > 1 else ():
                fillers[term - {word}].add(word)
        for word, other in {pair for group in fillers.values() for pair in permutations(group, 2)}:
            found[word][other] += 1
    return found


def site_words(vocabulary: Vocabulary, terms: list[set[Bag]]) -> dict[str, int]:
    """The site of each noun and adjective. Sites are numbered from 1."""
    nouns: dict[str, None] = {}
    for descriptor, own in zip(vocabulary, terms, strict=True):
        positions = descriptor.tree_numbers
        if any(p.startswith(ORGANS) for p in positions) and not any(
            p.startswith(ANYWHERE) for p in positions
        ):
            name = bag(descriptor.name)
            nouns |= dict.fromkeys(sorted(min(term) for term in own if len(term) == 1 and term <= name))
    sites = {noun: number for number, noun in enumerate(nouns, start=1)}
    exchanged, known = exchanges(terms), {word for own in terms for term in own for word in term}
    for noun in nouns:
        root = NOUN_ENDING.sub("", noun)
        forms = [root + ending for ending in ADJECTIVE_ENDINGS if len(root) > 3]
        forms += [word for word, n in exchanged[noun].items() if n >= LEAST_EXCHANGES or word[:4] == noun[:4]]
        for word in forms:
            if word in known and word.endswith(ADJECTIVE_ENDINGS):
                sites.setdefault(word, sites[noun])
    return sites


def table_of(rows: Sequence[Iterable[int]]) -> Array:
    """The rows in order, filled up with zeros."""
    lists = [sorted(row) for row in rows]
    width = max(map(len, lists))
    return np.array([row + [0] * (width - len(row)) for row in lists], np.uint16)


def build(vocabulary: Vocabulary) -> SiteTable:
    terms = [{bag(term) for term in (d.name, *d.entry_terms)} for d in vocabulary]
    sites = site_words(vocabulary, terms)
    named = [{sites[word] for word in bag(name) if word in sites} for name in vocabulary.names]
    ancestors = vocabulary.tree.ancestors.tolil().rows
    implied = [own.union(*(named[a] for a in above)) for own, above in zip(named, ancestors, strict=True)]
    kept = [descriptor for descriptor, own in enumerate(implied) if own]
    split = sorted(
        {
            (heading, sites[word], tuple(sorted(term - {word})))
            for heading, descriptor in enumerate(kept)
            for term in terms[descriptor]
            for word in term
            if sites.get(word) in named[descriptor] and 0 < len(term) - 1 <= LONGEST_FRAME
        }
    )
    frames = {frame: number for number, frame in enumerate(sorted({frame for *_, frame in split}))}
    hashes = {word: word_hash(word) for word in sites.keys() | {word for frame in frames for word in frame}}
    distinct = np.array(sorted({0, *hashes.values()}), np.uint32)
    places = {word: int(np.searchsorted(distinct, hashed)) for word, hashed in hashes.items()}
    word_sites = np.zeros(len(distinct), np.uint16)
    word_sites[[places[word] for word in sites]] = list(sites.values())
    return SiteTable(
        uis=np.frombuffer(" ".join(vocabulary.uis[descriptor] for descriptor in kept).encode(), np.uint8),
        named=table_of([named[descriptor] for descriptor in kept]),
        implied=table_of([implied[descriptor] for descriptor in kept]),
        words=distinct,
        word_sites=word_sites,
        frames=table_of([[places[word] for word in frame] for frame in frames]),
        term_headings=np.array([heading for heading, _, _ in split], np.uint16),
        term_sites=np.array([site for _, site, _ in split], np.uint16),
        term_frames=np.array([frames[frame] for *_, frame in split], np.uint16),
    )


if __name__ == "__main__":
    table = build(Vocabulary.load(BUNDLED_MODEL / FILE_NAME))
    table.save(FILE)
    print(f"{table.sites - 1} sites, {len(table.named):,} headings, {FILE.stat().st_size:,} bytes")
