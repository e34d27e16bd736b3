"""The stack's options, and through them its members'."""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any

import msgspec

from meshtag.errors import unknown
from meshtag.models.base import DEFAULT_PROFILE
from meshtag.models.options import Count, Positive, Whole, parse_options
from meshtag.models.registry import METHODS, method_class


@dataclass(frozen=True)
class StackOptions:
    members: tuple[str, ...] = ("dictionary", "linear", "neighbours", "embedding", "journal", "supplementary")
    accurate: tuple[str, ...] = ()  # further members, for the accurate profile only
    trained: tuple[str, ...] = ()  # folders of members that are already trained, on other records
    candidates: Annotated[int, msgspec.Meta(ge=20, le=1000)] = 128
    folds: Annotated[int, msgspec.Meta(ge=2)] = 3
    reranker_records: Count = 18_000
    epochs: Count = 10
    memory_gb: Positive = 8.0
    seed: Whole = 0
    member_settings: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        every_member = self.members + self.accurate
        if not self.members or len(set(every_member)) < len(every_member):
            raise ValueError("members must name at least one method, and none twice")
        for name in every_member:
            if name not in METHODS.keys() - {"stack"}:
                raise unknown("member", name, METHODS.keys() - {"stack"})
        for name in {setting.partition(".")[0] for setting in self.member_settings}:
            if name in METHODS and name not in every_member:
                raise ValueError(
                    f"{name} is not a member; add it with members={','.join(self.members)},{name}"
                )
            if name not in every_member:
                raise unknown("member", name, every_member)
            self.of_member(name)

    @property
    def profiles(self) -> dict[str, tuple[str, ...]]:
        """The members that each profile uses."""
        return {DEFAULT_PROFILE: self.members} | (
            {"accurate": self.members + self.accurate} if self.accurate else {}
        )

    def of_member(self, name: str) -> Any:
        """A member's options: the stack's seed and memory, then what `NAME.OPTION=VALUE` sets."""
        kind = method_class(name).Options
        shared = {f.name: getattr(self, f.name) for f in fields(kind) if f.name in ("seed", "memory_gb")}
        settings = self.member_settings.items()
        own = {key.partition(".")[2]: value for key, value in settings if key.partition(".")[0] == name}
        return parse_options(kind, shared | own)
