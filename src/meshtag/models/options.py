"""Turning `--set NAME=VALUE` into a method's options dataclass.

Field types may be str, int, float, bool, Literal, `X | None` and `tuple[X, ...]` (written with commas), with
bounds as `Annotated[X, msgspec.Meta(...)]`. `__post_init__` may raise ValueError. A class with a
`member_settings` field receives the dotted names (`linear.cost=2`) in it.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from meshtag.errors import UsageError, unknown

T = TypeVar("T")

Count = Annotated[int, msgspec.Meta(ge=1)]
Whole = Annotated[int, msgspec.Meta(ge=0)]
Even = Annotated[int, msgspec.Meta(ge=2, multiple_of=2)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]

_MEMBER_SETTINGS = "member_settings"
_GROUPED = re.compile(r"[1-9]\d{0,2}([,_]\d{3})+")  # 200,000


def parse_options(kind: type[T], settings: Mapping[str, Any]) -> T:
    """Build `kind` from values given as text or already typed. Hyphens in a name count as underscores."""
    hints = get_type_hints(kind, include_extras=True)
    values: dict[str, Any] = {}
    for given, value in settings.items():
        name = given.replace("-", "_").lower()
        if "." in name and _MEMBER_SETTINGS in hints:
            values.setdefault(_MEMBER_SETTINGS, {})[given] = str(value)
        elif name in hints:
            values[name] = _convert(name, value, hints[name])
        else:
            raise unknown("option", given, hints.keys() - {_MEMBER_SETTINGS})
    try:
        return kind(**values)
    except ValueError as error:
        raise UsageError(str(error)) from error


def _convert(name: str, given: Any, hint: Any) -> Any:
    value = given
    if isinstance(given, str):
        if get_origin(hint) is tuple:
            value = [part.strip() for part in given.split(",") if part.strip()]
        elif get_origin(hint) is Literal:
            choices = {str(choice).lower(): choice for choice in get_args(hint)}
            if given.lower() not in choices:
                raise unknown(name, given, choices)
            value = choices[given.lower()]
        elif int in (hint, *get_args(hint)) and _GROUPED.fullmatch(given):
            value = re.sub("[,_]", "", given)
        elif given.lower() == "none" and type(None) in get_args(hint):
            value = None
    try:
        return msgspec.convert(value, hint, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"option {name}={given}: {error}") from error
