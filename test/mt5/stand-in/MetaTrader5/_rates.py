"""As much of a numpy structured array as a reader of bars meets, traps included."""
from types import SimpleNamespace

FIELDS = dict(time=int, open=float, high=float, low=float, close=float, tick_volume=int, spread=int, real_volume=int)
DTYPE = SimpleNamespace(names=tuple(FIELDS))


class Scalar:
    """Converts to a number, but JSON does not take it for one."""

    def __init__(self, value):
        self._value = value

    def __int__(self):
        return int(self._value)

    def __float__(self):
        return float(self._value)

    def item(self):
        return self._value


class Row:
    """Read by name or by index. Its fields are not attributes."""

    dtype = DTYPE

    def __init__(self, bar):
        self._values = tuple(kind(bar.get(name, 0)) for name, kind in FIELDS.items())

    def __len__(self):
        return len(self._values)

    def __getitem__(self, key):
        return Scalar(self._values[DTYPE.names.index(key) if isinstance(key, str) else key])

    def item(self):
        return self._values

    tolist = item


class Array:
    dtype = DTYPE

    def __init__(self, items):
        self._items = items
        self.size = len(items)

    def __len__(self):
        return self.size

    def __getitem__(self, key):
        if isinstance(key, str):
            return Array([row[key] for row in self._items])
        return Array(self._items[key]) if isinstance(key, slice) else self._items[key]

    def __bool__(self):
        if self.size != 1:
            raise ValueError("The truth value of an array is ambiguous")
        return True

    def tolist(self):
        return [item.item() for item in self._items]


def rates(bars):
    return Array([Row(bar) for bar in bars])
