"""The evidence for each concept that a record mentions. None of it says which concept that is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array
from meshtag.models.common.candidates import Features
from meshtag.models.supplementary import statistics as column
from meshtag.models.supplementary.index import CUE, DESCRIPTOR, ConceptMentions
from meshtag.models.supplementary.lexicon import BRANCHES, ConceptLexicon
from meshtag.models.supplementary.spellings import CUES, NAME, SHORTENED, SYMBOL, TOPICS
from meshtag.models.supplementary.statistics import ConceptStatistics, holds, term_keys
from meshtag.text.tokens import BREAK, CAPITALISED, EXPANDED, NUMBER, PLURAL, Tokens

# MEDLINE has been indexed automatically since 2022, and few genes had a concept for each species before 2004.
_AUTOMATIC_SINCE, _SPECIES_SINCE = 2022, 2004
_ORGANISMS = len(CUES) - len(TOPICS)


def _log_odds(right: Array, seen: Array, prior: Array | float, weight: float) -> Array:
    odds: Array = np.log((right + weight * prior) / (seen - right + weight * (1 - prior)))
    return odds


def _occurrences(values: Array, sought: Array) -> Array:
    ranked = np.sort(values)
    counts: Array = np.searchsorted(ranked, sought, "right") - np.searchsorted(ranked, sought)
    return counts


@dataclass(frozen=True)
class Pairs:
    """The concepts that a batch mentions, by record and concept.

    A pair's mentions stand together from `first` on, in the order of the text.
    """

    tokens: Tokens
    mentions: ConceptMentions
    first: Array
    context: ConceptMentions  # of cues and of descriptors

    @classmethod
    def find(cls, tokens: Tokens, lexicon: ConceptLexicon, ignored: Array) -> "Pairs":
        found = lexicon.index.find(tokens)
        kept = np.flatnonzero((found.label < CUE) & ~ignored[term_keys(tokens, found)])
        mentions = found[kept[np.argsort(found.start[kept] << 5 | found.start[kept] - found.end[kept] + 31)]]
        pair = tokens.row[mentions.start].astype(np.int64) << 20 | mentions.label
        order = np.argsort(pair, kind="stable")
        first = np.flatnonzero(np.diff(pair[order], prepend=-1))
        return cls(tokens, mentions[order], first, found[np.flatnonzero(found.label >= CUE)])

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def rows(self) -> Array:
        return self.tokens.row[self.mentions.start[self.first]].astype(np.int64)

    @cached_property
    def concepts(self) -> Array:
        concepts: Array = self.mentions.label[self.first]
        return concepts

    @cached_property
    def of_mention(self) -> Array:
        """Each mention's pair."""
        return np.repeat(np.arange(len(self)), np.diff(self.first, append=len(self.mentions.start)))

    def max(self, values: Array) -> Array:
        return np.maximum.reduceat(values, self.first)

    def sum(self, values: Array) -> Array:
        return np.bincount(self.of_mention, values, len(self))


def features(
    pairs: Pairs,
    years: Array,
    lexicon: ConceptLexicon,
    statistics: ConceptStatistics,
    given: csr_array | None = None,
) -> Features:
    """`years` has each record's, or 0.

    `given` holds the concepts of records that `statistics` has counted; each is left out of its counts.
    """
    tokens, mentions = pairs.tokens, pairs.mentions
    keys = term_keys(tokens, mentions)
    by_term, by_concept = statistics.by_term[keys], statistics.by_concept[pairs.concepts]
    if given is not None:
        right = holds(given, pairs.rows, pairs.concepts)
        for counts, own in ((by_term, right[pairs.of_mention]), (by_concept, right)):
            counts[column.LABELLED] -= 1
            counts[column.GIVEN] -= own
    year = years[pairs.rows]
    bits = lexicon.index.entries[mentions.entry].astype(np.uint8)
    return (
        _places(pairs)
        | _terms(pairs, keys, bits, by_term)
        | _concepts(by_concept, lexicon.branches[pairs.concepts])
        | _cues(pairs, lexicon.organisms[pairs.concepts].astype(np.int64))
        | {"automatic_era": year >= _AUTOMATIC_SINCE, "early_era": (year > 0) & (year < _SPECIES_SINCE)}
    )


def _places(pairs: Pairs) -> Features:
    tokens, start, end = pairs.tokens, pairs.mentions.start, pairs.mentions.end
    named = pairs.context[np.flatnonzero(pairs.context.label == DESCRIPTOR)]
    free = ~_covered(start, end, start, end)
    outside = ~_covered(start, end, named.start, named.end)
    clear = free & outside
    in_title, row = tokens.in_title[start], tokens.row[start].astype(np.int64)
    abstract, record_end = tokens.bounds[2 * row + 1], tokens.bounds[2 * row + 2]
    place = np.where(in_title, 0, (start - abstract + 1) / (record_end - abstract))
    # An abbreviation that a text defines is replaced by its long form, which ends just before the definition.
    flags = tokens.flags
    expanded = flags & EXPANDED != 0
    ends = np.flatnonzero(expanded[:-1] & ~expanded[1:])
    long_forms = tokens.row[ends].astype(np.int64) << 32 | tokens.word[ends]
    before = (row << 32 | tokens.word[start - 1]) * (~expanded[start - 1] & (flags[start - 1] & BREAK == 0))
    return {
        "mentions": np.log1p(pairs.sum(np.ones(len(start)))),
        "clear_mentions": np.log1p(pairs.sum(clear)),
        "in_title": pairs.max(in_title),
        "clear_in_title": pairs.max(in_title & clear),
        "outside_concepts": pairs.max(free),
        "outside_descriptors": pairs.max(outside),
        "names_descriptor": pairs.max(_occurrences(named.start << 32 | named.end, start << 32 | end) > 0),
        "earliest": pairs.max((1 - place) * ~in_title),
        "latest": pairs.max(place),
        "abbreviated": pairs.max(expanded[start]),
        "abbreviation_uses": np.log1p(pairs.max(_occurrences(long_forms, before))),
        "abbreviation_in_title": pairs.max(_occurrences(long_forms[tokens.in_title[ends]], before) > 0),
        "ends_phrase": pairs.sum(tokens.ends_phrase(end)) / pairs.sum(np.ones(len(start))),
        "starts_phrase": pairs.max(tokens.ends_phrase(start - 1)),
        "always_before_number": ~pairs.max(flags[end] & NUMBER == 0),
        "always_after_number": ~pairs.max(flags[start - 1] & NUMBER == 0),
        "record_length": np.log(record_end - tokens.bounds[2 * row])[pairs.first] - 5,
    }


def _covered(start: Array, end: Array, other_start: Array, other_end: Array) -> Array:
    """Whether one of the other spans holds each span and more."""
    order = np.argsort(other_start)
    starts, reach = other_start[order], np.append(0, np.maximum.accumulate(other_end[order]))
    covered: Array = (reach[np.searchsorted(starts, start)] >= end) | (
        reach[np.searchsorted(starts, start, "right")] > end
    )
    return covered


def _terms(pairs: Pairs, keys: Array, bits: Array, counts: Array) -> Features:
    """The features of a pair's rarest term, and the best precision of any."""
    start, end, flags = pairs.mentions.start, pairs.mentions.end, pairs.tokens.flags
    records = counts[column.LABELLED] + counts[column.OTHER] + counts[column.UNLABELLED]
    rarest = -pairs.max(-(records.astype(np.int64) << 32 | np.arange(len(keys)))) & 0xFFFFFFFF
    capitals, symbol, shortened = keys & 1 > 0, bits & SYMBOL > 0, bits & SHORTENED > 0
    one_word, numbered = (
        end - start == 1,
        (flags[end - 1] | flags[np.minimum(start + 1, end - 1)]) & NUMBER > 0,
    )
    distinct = np.unique(pairs.of_mention << 32 | pairs.mentions.entry) >> 32
    spans = np.unique(start << 32 | end, return_inverse=True)[1]
    # The same words may have meant another concept: most often the same gene in another organism.
    any_given = np.minimum(np.bincount(spans, counts[column.GIVEN])[spans], counts[column.LABELLED])
    return {
        "term_precision": pairs.max(_log_odds(counts[column.GIVEN], counts[column.LABELLED], 0.2, 2)),
        "term_mapped": pairs.max(_log_odds(counts[column.MAPPED], counts[column.OTHER], 0.2, 2)),
        "any_precision": pairs.max(_log_odds(any_given, counts[column.LABELLED], 0.2, 2)),
        "term_given": np.log1p(pairs.max(counts[column.GIVEN])),
        "term_labelled": np.log1p(counts[column.LABELLED, rarest]),
        "term_records": np.log1p(records[rarest]),
        "term_unlabelled": np.log1p(counts[column.UNLABELLED, rarest]),
        "terms": np.log(np.bincount(distinct)),
        "by_name": pairs.max(bits & NAME > 0),
        "by_whole_name": pairs.max(bits & (NAME | SHORTENED) == NAME),
        "only_shortened": ~pairs.max(~shortened),
        "only_symbol": ~pairs.max(~symbol),
        "only_capitals": ~pairs.max(~capitals),
        "only_acronym": ~pairs.max(~(one_word & capitals)),
        "only_plain_word": ~pairs.max(~(one_word & ~capitals & (symbol | shortened))),
        "capitalised": pairs.max((flags[start] & CAPITALISED != 0) & (flags[start - 1] & BREAK == 0)),
        "other_case": ~pairs.max(symbol == capitals),
        "numbered": pairs.max(numbered),
        "only_plural": ~pairs.max(flags[end - 1] & PLURAL == 0),
        "words": np.log(pairs.max(end - start)),
        "homonyms": np.log(-pairs.max(-np.bincount(spans)[spans])),
    }


def _concepts(counts: Array, branches: Array) -> Features:
    return {
        "precision": _log_odds(counts[column.GIVEN], counts[column.LABELLED], 0.2, 2),
        "mapped": _log_odds(counts[column.MAPPED], counts[column.OTHER], 0.2, 2),
        "given": np.log1p(counts[column.GIVEN]),
        "ever_given": counts[column.GIVEN] + counts[column.UNMENTIONED] > 0,
        "given_unmentioned": np.log1p(counts[column.UNMENTIONED]),
    } | {name: branches >> bit & 1 for bit, name in enumerate(BRANCHES)}


def _cues(pairs: Pairs, organisms: Array) -> Features:
    tokens = pairs.tokens
    cues = pairs.context[np.flatnonzero(pairs.context.label < DESCRIPTOR)]
    rows, groups = tokens.row[cues.start].astype(np.int64), cues.label - CUE + 1
    own = _occurrences(rows << 20 | groups, pairs.rows << 20 | organisms)
    in_title = _occurrences((rows << 20 | groups)[tokens.in_title[cues.start]], pairs.rows << 20 | organisms)
    fixed = np.zeros((len(tokens), len(CUES) + 2))
    np.add.at(fixed, (rows, np.minimum(groups, len(CUES) + 1)), 1)
    fixed = fixed[pairs.rows].T
    animals = fixed[2 : _ORGANISMS + 1].sum(axis=0) - own * ((organisms > 1) & (organisms <= _ORGANISMS))
    specific, human = organisms > 0, organisms == 1
    return {
        "of_organism": specific,
        "of_human": human,
        "of_mouse": organisms == 2,
        "of_rat": organisms == 3,
        "organism_cues": np.log1p(own),
        "organism_in_title": in_title > 0,
        "organism_unnamed": specific & ~human & (own == 0),
        "human_unnamed": human & (own == 0) & (animals > 0),
        "other_organism_cues": np.log1p(animals) * specific,
        "human_cues": np.log1p(fixed[1]),
    } | {f"{topic}_cues": np.log1p(fixed[_ORGANISMS + 1 + n]) for n, topic in enumerate(TOPICS)}


def rivalry(pairs: Pairs, logits: Array) -> Features:
    """How a first guess at each pair compares with the others of its record, and of its words."""
    spans = np.unique(pairs.mentions.start << 32 | pairs.mentions.end, return_inverse=True)[1]
    odds = np.exp(logits)
    shared = np.bincount(spans, odds[pairs.of_mention])[spans]
    best = np.full(len(pairs.tokens), -np.inf)
    np.maximum.at(best, pairs.rows, logits)
    probabilities = odds / (1 + odds)
    return {
        "first_guess": logits,
        "share_of_words": pairs.max(odds[pairs.of_mention] / shared),
        "below_best": np.log1p(best[pairs.rows] - logits),
        "others_expected": np.log1p(
            np.maximum(np.bincount(pairs.rows, probabilities)[pairs.rows] - probabilities, 0)
        ),
    }
