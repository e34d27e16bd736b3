"""The names that model folders of format 1 use, and what they are called now."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from meshtag.arrays import Array

RECORD_CLASSIFIERS_FILE = "aspects"
_ARRAYS = {"companions": "cooccurrence", "kinds": "categories", "usage": "statistics", "met": "seen"}
_FEATURES = {
    "seen_typical": "seen_in_domain",
    "typical": "in_domain",
    "term_trust": "term_precision",
    "trust": "precision",
    "typical_trust": "in_domain_precision",
    "prominent_trust": "prominent_precision",
    "term_met": "term_mentioned",
    "met": "mentioned",
    "met_typical": "mentioned_in_domain",
    "met_unlabelled": "mentioned_unlabelled",
    "voters": "neighbours",
    "typical_voters": "in_domain_neighbours",
    "nearest_voter": "nearest_neighbour",
}
# Format 1 does not name the context features. A stack without label vectors lacks the last group.
_CONTEXT = {
    "first": ("logit", "probability", "rank", "expected_headings"),
    "tree": ("best_child", "best_descendant", "descendants", "best_parent", "best_ancestor"),
    "cooccurrence": ("best_incoming", "incoming", "outgoing"),
    "category": ("others", "Humans", "Animals", "Male", "Female", "Child", "Adult", "Middle Aged", "Aged"),
    "similarity": ("mean", "best", "best_ahead"),
}


class Cuts(msgspec.Struct):
    heading: float
    major: float
    pair: float
    publication_type: float
    implications: bool


class Profile(msgspec.Struct):
    """A stack's `default.json` or `accurate.json`."""

    features: list[str]
    cuts: Cuts


def read_profile(folder: Path, name: str) -> Profile:
    return msgspec.json.decode((folder / f"{name}.json").read_bytes(), type=Profile)


def profile_thresholds(folder: Path) -> dict[str, float]:
    """Format 1 keeps the accurate profile's threshold in that profile's own file."""
    has_profile = (folder / "accurate.json").exists()
    return {"accurate": read_profile(folder, "accurate").cuts.heading} if has_profile else {}


def array_names(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Arrays of any format under today's names."""
    return {
        ".".join(_ARRAYS.get(part, part) for part in key.split(".")): value for key, value in arrays.items()
    }


def feature_names(stored: Iterable[str]) -> list[str]:
    parts = (name.partition(".") for name in stored)
    return [f"{group}.{_FEATURES.get(name, name)}" for group, _, name in parts]


def context_names(count: int) -> list[str]:
    return [f"{group}.{name}" for group, names in _CONTEXT.items() for name in names][:count]
