"""One function for each call that the host can make. None of them retries, waits or interprets."""

import time
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import TypeVar

import MetaTrader5 as mt5

from convert import Args, Failure, as_float, as_int, as_request, as_str, plain, rows

T = TypeVar("T")

# Prices and floating profit are left out: they change with every tick.
POSITION_SHAPE = attrgetter("ticket", "type", "volume", "sl", "tp")
ORDER_SHAPE = attrgetter("ticket", "type", "volume_current", "price_open", "sl", "tp", "time_expiration")
DEAL_SHAPE = attrgetter("ticket", "type")

# A bar's fields are numpy scalars.
BAR_CASTS: Mapping[str, Callable[[float], float]] = {
    **dict.fromkeys(("time", "tick_volume", "spread"), int),
    **dict.fromkeys(("open", "high", "low", "close"), float),
}


def last_failure() -> Failure:
    code, text = mt5.last_error()
    return Failure("none", str(text), int(code))


def need(result: T | None) -> T:
    """None means that the call failed. An empty tuple means that nothing matched."""
    if result is None:
        raise last_failure()
    return result


def require_account(args: Args) -> None:
    """Anyone at the terminal's window can switch its account, and a terminal without a link serves stale lists."""
    terminal = mt5.terminal_info()
    if terminal is None or not terminal.connected:
        raise Failure("not_ready", "The terminal is not connected")
    account = mt5.account_info()
    if account is None or account.login != as_int(args["login"]) or account.server != args["server"]:
        raise Failure("not_ready", "The terminal is not logged in to this account")


def initialize(args: Args) -> object:
    attached = mt5.initialize(
        as_str(args["path"]),
        login=as_int(args["login"]),
        password=as_str(args["password"]),
        server=as_str(args["server"]),
        timeout=as_int(args["timeout_ms"]),
        portable=True,
    )
    if not attached:
        raise last_failure()
    return True


def status(_: Args) -> object:
    return {"terminal": plain(need(mt5.terminal_info())), "account": plain(mt5.account_info())}


def digest(args: Args) -> object:
    """Changes when a position, an order or the recent deals do. Far cheaper than converting the lists."""
    shapes = (
        frozenset(map(POSITION_SHAPE, need(mt5.positions_get()))),
        frozenset(map(ORDER_SHAPE, need(mt5.orders_get()))),
        frozenset(map(DEAL_SHAPE, need(mt5.history_deals_get(as_int(args["from_s"]), as_int(args["to_s"]))))),
    )
    return str(hash(shapes))


def positions(args: Args) -> object:
    require_account(args)
    return plain(need(mt5.positions_get(symbol=as_str(args["symbol"])) if "symbol" in args else mt5.positions_get()))


def orders(args: Args) -> object:
    require_account(args)
    return plain(need(mt5.orders_get()))


def earliest(records: Sequence[T], time_field: str, args: Args) -> Sequence[T]:
    """With `first`, only those up to the end of the second in which there are so many. Converting is the slow part."""
    if "first" in args and len(records) > as_int(args["first"]):
        seconds = [time_msc // 1000 for time_msc in map(attrgetter(time_field), records)]
        last_second = sorted(seconds)[as_int(args["first"]) - 1]
        records = [record for record, second in zip(records, seconds) if second <= last_second]
    return records[: as_int(args["limit"])]


def history_orders(args: Args) -> object:
    require_account(args)
    if "position" in args:
        found = mt5.history_orders_get(position=as_int(args["position"]))
    else:
        found = mt5.history_orders_get(as_int(args["from_s"]), as_int(args["to_s"]))
    return plain(earliest(need(found), "time_done_msc", args))


def history_deals(args: Args) -> object:
    require_account(args)
    if "position" in args:
        found = mt5.history_deals_get(position=as_int(args["position"]))
    else:
        found = mt5.history_deals_get(as_int(args["from_s"]), as_int(args["to_s"]))
    return plain(earliest(need(found), "time_msc", args))


def history_orders_total(args: Args) -> object:
    return need(mt5.history_orders_total(as_int(args["from_s"]), as_int(args["to_s"])))


def history_deals_total(args: Args) -> object:
    return need(mt5.history_deals_total(as_int(args["from_s"]), as_int(args["to_s"])))


def symbols(args: Args) -> object:
    found = need(mt5.symbols_get(group=as_str(args["group"])) if "group" in args else mt5.symbols_get())
    return rows(found, args["fields"])


def symbol(args: Args) -> object:
    info = need(mt5.symbol_info(as_str(args["symbol"])))
    return {"row": rows([info], args["fields"])[0], "move": trial_move(info)}


def trial_move(info: "mt5.SymbolInfo") -> object:
    """The result of a fall from twice the price, for the host to work out a tick's value. It is large, because MT5
    rounds the result to cents, and it ends at the price now, because that can be the rate of exchange."""
    price, lots = info.bid or info.last, info.volume_max
    if not (price > 0 and lots > 0):
        return None
    gain = mt5.order_calc_profit(mt5.ORDER_TYPE_SELL, info.name, lots, 2 * price, price)
    loss = mt5.order_calc_profit(mt5.ORDER_TYPE_BUY, info.name, lots, 2 * price, price)
    return {"lots": lots, "distance": price, "gain": plain(gain) or 0, "loss": plain(loss) or 0}


def select(args: Args) -> object:
    if not mt5.symbol_select(as_str(args["symbol"]), True):
        raise last_failure()
    return True


def tick(args: Args) -> object:
    return plain(need(mt5.symbol_info_tick(as_str(args["symbol"]))))


def candles(args: Args) -> object:
    name, timeframe, count = as_str(args["symbol"]), as_int(args["timeframe"]), as_int(args["count"])
    if "to_s" in args:
        bars = mt5.copy_rates_from(name, timeframe, as_int(args["to_s"]), count)
    else:
        bars = mt5.copy_rates_from_pos(name, timeframe, 0, count)
    return [{field: cast(bar[field]) for field, cast in BAR_CASTS.items()} for bar in need(bars)]


def deal_of(args: Args) -> tuple[int, str, float, float]:
    return as_int(args["type"]), as_str(args["symbol"]), as_float(args["volume"]), as_float(args["price"])


def profit(args: Args) -> object:
    side, name, volume, price = deal_of(args)
    return plain(need(mt5.order_calc_profit(side, name, volume, price, as_float(args["close_price"]))))


def margin(args: Args) -> object:
    side, name, volume, price = deal_of(args)
    return plain(need(mt5.order_calc_margin(side, name, volume, price)))


# The package refuses a request that comes with keyword arguments, even an empty mapping of them.
# So the next two calls must stay literal, and never go through a generic wrapper.


def check(args: Args) -> object:
    request = as_request(args["request"])
    require_account(args)
    return plain(need(mt5.order_check(request)))


def send(args: Args) -> object:
    request = as_request(args["request"])
    stale_at = time.monotonic() + as_int(args["within_ms"]) / 1000
    require_account(args)
    # A terminal that froze during the check must not trade when it thaws, by when the host may be gone.
    if time.monotonic() > stale_at:
        raise Failure("not_ready", "The terminal took too long to show its account")
    return plain(need(mt5.order_send(request)))


CALLS: Mapping[str, Callable[[Args], object]] = {
    call.__name__: call
    for call in (
        *(initialize, status, digest, positions, orders),
        *(history_orders, history_deals, history_orders_total, history_deals_total),
        *(symbols, symbol, select, tick, candles, profit, margin, check, send),
    )
}
