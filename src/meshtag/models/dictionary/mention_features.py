"""Features of where and how a text mentions a candidate."""

import numpy as np

from meshtag.arrays import Array
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.dictionary.terms import KEY_WORD, NAME, SYNONYM
from meshtag.text.negation import negated
from meshtag.text.terms import Mentions
from meshtag.text.tokens import BREAK, CAPITALISED, CAPITALS, CONTINUED, EXPANDED, PLURAL, STOP, Tokens


def mention_features(
    tokens: Tokens, every: Mentions, mentions: Mentions, origins: Array, candidates: Candidates, cells: Array
) -> Features:
    """`mentions` are those of candidates, and `origins` and `cells` have an item for each of them.

    A free mention lies within no longer term.
    """
    groups = every.groups()
    start, end, free = mentions.start, mentions.end, ~mentions.covered
    in_title, flags = tokens.in_title[start], tokens.flags
    title_start, abstract_start, record_end = (tokens.bounds[2 * mentions.row + n] for n in range(3))
    place = np.where(in_title, 0, (start - abstract_start + 1) / (record_end - abstract_start))
    counts, denied = candidates.scatter_sum(cells), negated(tokens, start)
    largest = candidates.scatter_max
    return {
        "mentions": np.log1p(counts),
        "free_mentions": np.log1p(candidates.scatter_sum(cells, free)),
        "in_title": largest(cells, in_title),
        "free_in_title": largest(cells, in_title & free),
        "title_share": largest(cells, in_title * (end - start) / (abstract_start - title_start)),
        "earliest": largest(cells, (1 - place) * ~in_title),
        "latest": largest(cells, place),
        "loose": largest(cells, mentions.loose),
        "by_name": largest(cells, origins == NAME),
        "words": np.log1p(largest(cells, end - start)),
        "whole_words": largest(cells, (flags[start] | flags[end]) & CONTINUED == 0),
        "acronym": largest(cells, flags[start] & CAPITALS != 0),
        "plural": largest(cells, flags[end - 1] & PLURAL != 0),
        "abbreviated": largest(cells, flags[start] & EXPANDED != 0),
        "ends_phrase": largest(cells, tokens.ends_phrase(end)),
        "terms_in_record": np.log1p(np.bincount(every.row[groups], minlength=len(tokens)))[:, None],
        "starts_phrase": largest(cells, tokens.ends_phrase(start - 1)),
        "by_mesh_term": largest(cells, origins < SYNONYM),
        "by_key_word": largest(cells, origins == KEY_WORD),
        "share_of_most": counts / (_most_mentions(every, groups, len(tokens))[:, None] + 1),
        "negated": candidates.scatter_sum(cells, denied) / np.maximum(counts, 1),
        "negated_in_title": largest(cells, denied & in_title),
        "in_proper_name": candidates.scatter_sum(cells, _in_proper_name(tokens, start))
        / np.maximum(counts, 1),
    }


def _most_mentions(mentions: Mentions, groups: Array, records: int) -> Array:
    """How often each record mentions the label that it mentions most."""
    most = np.zeros(records, np.float32)
    np.maximum.at(most, mentions.row[groups], np.diff(groups, append=len(mentions.row)).astype(np.float32))
    return most


def _in_proper_name(tokens: Tokens, start: Array) -> Array:
    """Whether a mention is the second of two capitalised words in a field that is mostly in lower case."""
    capitalised = tokens.flags & (CAPITALISED | CAPITALS | STOP) == CAPITALISED
    lower = tokens.flags & (CAPITALISED | STOP | BREAK) == 0
    balance = (
        np.add.reduceat(lower.astype(np.int32) - capitalised, tokens.bounds[:-1]) if len(start) else start
    )
    field = 2 * tokens.row[start] + ~tokens.in_title[start]
    found: Array = capitalised[start] & capitalised[start - 1] & (balance[field] >= 0)
    return found
