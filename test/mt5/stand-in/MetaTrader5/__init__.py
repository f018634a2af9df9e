"""A stand-in for MetaQuotes' package. It checks the arguments, and the test's process does the rest."""
import json as _json
import socket as _socket
import sys as _sys
from datetime import datetime as _date
from time import perf_counter_ns as _now_ns

from . import _arguments, _constants, _rates, _records

__version__ = "5.0.5735"
__author__ = "MetaQuotes Ltd."
globals().update(_constants.CONSTANTS)

# A socket's path, or on Windows a port on loopback.
_ADDRESS = "@ADDRESS@"
_WINDOWS = _sys.platform == "win32"
_SUCCESS = (1, "Success")
_WIDE = ("ticket", "order", "position", "position_by", "magic", "login")
_CREDENTIALS = {"password": str, "server": str, "timeout": int}

_error = _SUCCESS
_link = None
_answers = None
# How long the previous call took. It travels with the next one, for the benchmark.
_spent_ns = 0


def last_error():
    return _error


def _ask(name, arguments):
    global _link, _answers
    # JavaScript would round them.
    wire = {key: str(value) if key in _WIDE else value for key, value in arguments.items()}
    try:
        if _link is None:
            link = _socket.socket(_socket.AF_INET if _WINDOWS else _socket.AF_UNIX)
            link.connect(("127.0.0.1", _ADDRESS) if _WINDOWS else _ADDRESS)
            _link, _answers = link, link.makefile("rb")
        _link.sendall(_json.dumps([name, wire, _spent_ns]).encode() + b"\n")
        line = _answers.readline()
    except OSError:
        line = b""
    return _json.loads(line) if line else {"error": (-10004, "No IPC connection")}


def _define(name, parse, convert, failed=None):
    def function(*args, **kwargs):
        global _error, _spent_ns
        started_ns = _now_ns()
        try:
            arguments = parse(args, kwargs)
        except _arguments.Invalid as invalid:
            _error = (-2, str(invalid))
            return failed
        answer = _ask(name, arguments)
        _error = tuple(answer.get("error", _SUCCESS))
        result = failed if "error" in answer else convert(answer.get("result"), arguments)
        _spent_ns = _now_ns() - started_ns
        return result

    function.__name__ = name
    globals()[name] = function


def _takes(positional=None, **keywords):
    return lambda args, kwargs: _arguments.bind(args, kwargs, positional or {}, keywords)


def _initialize(args, kwargs):
    return _takes({"path": str} if args else {}, login=int, portable=bool, **_CREDENTIALS)(args, kwargs)


def _select(args, kwargs):
    return _takes({"symbol": str, "enable": bool} if len(args) > 1 else {"symbol": str})(args, kwargs)


def _history(args, kwargs):
    if args or len(kwargs) != 1:
        return _takes({"from": _date, "to": _date}, group=str)(args, kwargs)
    return _takes(ticket=int, position=int)(args, kwargs)


def _request(args, kwargs):
    return _arguments.trade_request(args, kwargs, _sys._getframe(2))


def _plain(kind):
    return lambda result, _: kind(result)


def _one(record):
    return lambda row, _: record._build(row)


def _many(record):
    return lambda rows, _: tuple(map(record._build, rows))


def _catalogue(answer, _):
    """Shares differ only in name, so thousands are made from one. The real package builds its records in C."""
    symbols = [_records.SymbolInfo._build(row) for row in answer["rows"]]
    values, at = list(_records.SymbolInfo._build(answer["share"])), _records.SymbolInfo._fields.index("name")
    for values[at] in answer["shares"]:
        symbols.append(_records.SymbolInfo._make(values))
    return tuple(symbols)


def _with_request(record):
    return lambda row, request: record._build({**row, "request": _records.TradeRequest._build(request)})


_SYMBOL = {"symbol": str}
_DEAL = {"type": int, "symbol": str, "volume": float}
_CHART = {"symbol": str, "timeframe": int}
_RANGE = _takes({"from": _date, "to": _date})
_FILTER = _takes(symbol=str, group=str, ticket=int)

_define("initialize", _initialize, _plain(bool), False)
_define("login", _takes({"login": int}, **_CREDENTIALS), _plain(bool), False)
_define("shutdown", _takes(), lambda *_: None)
_define("version", _takes(), _plain(tuple))
_define("terminal_info", _takes(), _one(_records.TerminalInfo))
_define("account_info", _takes(), _one(_records.AccountInfo))
_define("symbols_get", _takes(group=str), _catalogue)
_define("symbol_info", _takes(_SYMBOL), _one(_records.SymbolInfo))
_define("symbol_info_tick", _takes(_SYMBOL), _one(_records.Tick))
_define("symbol_select", _select, _plain(bool), False)
_define("order_check", _request, _with_request(_records.OrderCheckResult))
_define("order_send", _request, _with_request(_records.OrderSendResult))
_define("order_calc_profit", _takes({**_DEAL, "open": float, "close": float}), _plain(float))
_define("order_calc_margin", _takes({**_DEAL, "price": float}), _plain(float))
_define("positions_get", _FILTER, _many(_records.TradePosition))
_define("orders_get", _FILTER, _many(_records.TradeOrder))
_define("history_orders_get", _history, _many(_records.TradeOrder))
_define("history_deals_get", _history, _many(_records.TradeDeal))
_define("history_orders_total", _RANGE, _plain(int))
_define("history_deals_total", _RANGE, _plain(int))
_define("copy_rates_from", _takes({**_CHART, "date": _date, "count": int}), _plain(_rates.rates))
_define("copy_rates_from_pos", _takes({**_CHART, "start": int, "count": int}), _plain(_rates.rates))
_define("copy_rates_range", _takes({**_CHART, "from": _date, "to": _date}), _plain(_rates.rates))
