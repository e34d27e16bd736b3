"""The thresholds of the stack's heads. That of descriptors is in the model's manifest."""

import msgspec

NEVER = 2.0  # a threshold that no probability reaches


class Thresholds(msgspec.Struct, frozen=True):
    """Chosen on validation data. `major` and `pair` apply to a probability times its heading's."""

    major: float = NEVER
    pair: float = NEVER
    publication_type: float = NEVER
    # The factor on a qualifier that is the ancestor or descendant of a likelier one of the same heading.
    redundant_qualifier: float = 1.0
    protocols: bool = False  # whether a study's protocol is kept from being typed as that study
