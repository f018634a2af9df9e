"""Between JSON's values and the exact types that the MetaTrader5 package takes and gives."""

import math
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter

Args = Mapping[str, object]

# JavaScript would round these, so they travel as decimal strings.
WIDE_FIELDS = frozenset(
    "ticket identifier login magic order deal position position_by position_id position_by_id".split()
)


class Failure(Exception):
    """A call that gave no value. The host decides what that means."""

    def __init__(self, kind: str, text: str, code: int = 0) -> None:
        super().__init__(text)
        self.kind = kind
        self.code = code


def as_float(value: object) -> float:
    """JSON writes 1.0 as 1, and the package refuses an int for a price or a volume."""
    if isinstance(value, (int, float)):
        return float(value)
    raise Failure("bad_value", "Expected a number")


def as_int(value: object) -> int:
    if isinstance(value, int) or (isinstance(value, str) and value.isdecimal()):
        return int(value)
    raise Failure("bad_value", "Expected a whole number")


def as_str(value: object) -> str:
    if isinstance(value, str):
        return value
    raise Failure("bad_value", "Expected text")


REQUEST_CASTS: Mapping[str, Callable[[object], object]] = {
    **dict.fromkeys(("volume", "price", "stoplimit", "sl", "tp"), as_float),
    **dict.fromkeys(("action", "type", "type_filling", "type_time", "deviation", "expiration"), as_int),
    **dict.fromkeys(("magic", "order", "position", "position_by"), as_int),
    **dict.fromkeys(("symbol", "comment"), as_str),
}


def as_request(value: object) -> dict[str, object]:
    if isinstance(value, dict) and value.keys() <= REQUEST_CASTS.keys():
        return {key: REQUEST_CASTS[key](field) for key, field in value.items()}
    raise Failure("bad_value", "Expected a trade request")


def plain(value: object, field: str = "") -> object:
    """A result as JSON can hold it. Records are read by name, so a new field does no harm."""
    if not isinstance(value, (str, int, float)):
        if hasattr(value, "_asdict"):
            return {name: plain(item, name) for name, item in value._asdict().items()}
        if isinstance(value, (tuple, list)):
            return [plain(item) for item in value]
        if hasattr(value, "item"):  # A numpy scalar.
            value = value.item()
    if field in WIDE_FIELDS:
        return str(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def rows(records: Iterable[object], fields: object) -> list[list[object]]:
    """Only the named fields of each record, in that order. For long lists, it is many times quicker than `plain`."""
    if not isinstance(fields, list) or len(fields) < 2:
        raise Failure("bad_value", "Expected two or more field names")
    values_of = attrgetter(*map(as_str, fields))
    # One symbol whose property is not a number must not make the whole list unreadable.
    return [
        [0 if isinstance(value, float) and not math.isfinite(value) else value for value in values_of(record)]
        for record in records
    ]
