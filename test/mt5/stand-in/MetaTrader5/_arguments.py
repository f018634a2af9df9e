"""What the package accepts. Where reports differ, this takes the stricter one."""
import math
import opcode
from datetime import datetime

from ._records import TradeRequest

MAX_COMMENT_LENGTH = 29
UNNAMED = "Unnamed arguments not allowed"


class Invalid(Exception):
    """Becomes None, with -2 and this text as the last error."""


def checked(name, value, kind):
    if kind is datetime:
        return int(value.timestamp()) if isinstance(value, datetime) else checked(name, value, int)
    # By identity, because True is an instance of int.
    if type(value) is not kind or (kind is int and not 0 <= value < 2**64) or (kind is float and not math.isfinite(value)):
        raise Invalid(f'Invalid "{name}" argument')
    return value


def bind(args, kwargs, positional, keywords):
    """The arguments by name. Neither kind may be passed as the other, and None never stands for a missing one."""
    if len(args) > len(positional):
        raise Invalid(UNNAMED)
    if len(args) < len(positional) or not kwargs.keys() <= keywords.keys():
        raise Invalid("Invalid arguments")
    bound = {name: checked(name, value, kind) for (name, kind), value in zip(positional.items(), args)}
    bound.update((name, checked(name, value, keywords[name])) for name, value in kwargs.items())
    return bound


def trade_request(args, kwargs, caller):
    if args and (kwargs or _spreads_keywords(caller)):
        raise Invalid(UNNAMED)
    given = bind(args, kwargs, {"request": dict}, {})["request"]
    # A misspelt key is not an error, so the field that it meant is silently zero.
    request = {key: checked(key, given[key], kind) for key, kind in TradeRequest._kinds.items() if key in given}
    if len(request.get("comment", "")) > MAX_COMMENT_LENGTH:
        raise Invalid('Invalid "comment" argument')
    return request


def _spreads_keywords(caller):
    """Whether the call is `f(..., **mapping)`. C code sees even an empty mapping; here only the bytecode shows it."""
    code, at = caller.f_code.co_code, caller.f_lasti
    return opcode.opname[code[at]] == "CALL_FUNCTION_EX" and code[at + 1] & 1 == 1
