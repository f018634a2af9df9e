"""The package's named tuples: every field, in its order and with its type."""
from collections import namedtuple


def _record(name, *groups):
    """Each group is a type and the fields that have it. A field that the broker leaves out is zero or empty."""
    fields = [(field, kind) for kind, names in groups for field in names.split()]
    record = namedtuple(name, [field for field, _ in fields])
    record._kinds = dict(fields)
    blanks = {field: None if kind is object else kind() for field, kind in fields}

    def build(row):
        values = blanks.copy()
        for field, value in row.items():
            if field in values:
                kind = record._kinds[field]
                values[field] = value if kind is object else kind(value)
        return record._make(values.values())

    record._build = staticmethod(build)
    return record


TerminalInfo = _record(
    "TerminalInfo",
    (bool, """community_account community_connection connected dlls_allowed trade_allowed tradeapi_disabled
        email_enabled ftp_enabled notifications_enabled mqid"""),
    (int, "build maxbars codepage ping_last"),
    (float, "community_balance retransmission"),
    (str, "company name language path data_path commondata_path"),
)
AccountInfo = _record(
    "AccountInfo",
    (int, "login trade_mode leverage limit_orders margin_so_mode"),
    (bool, "trade_allowed trade_expert"),
    (int, "margin_mode currency_digits"),
    (bool, "fifo_close"),
    (float, """balance credit profit equity margin margin_free margin_level margin_so_call margin_so_so margin_initial
        margin_maintenance assets liabilities commission_blocked"""),
    (str, "name server currency company"),
)
SymbolInfo = _record(
    "SymbolInfo",
    (bool, "custom"),
    (int, "chart_mode"),
    (bool, "select visible"),
    (int, "session_deals session_buy_orders session_sell_orders volume volumehigh volumelow time digits spread"),
    (bool, "spread_float"),
    (int, """ticks_bookdepth trade_calc_mode trade_mode start_time expiration_time trade_stops_level
        trade_freeze_level trade_exemode swap_mode swap_rollover3days"""),
    (bool, "margin_hedged_use_leg"),
    (int, "expiration_mode filling_mode order_mode order_gtc_mode option_mode option_right"),
    (float, """bid bidhigh bidlow ask askhigh asklow last lasthigh lastlow volume_real volumehigh_real volumelow_real
        option_strike point trade_tick_value trade_tick_value_profit trade_tick_value_loss trade_tick_size
        trade_contract_size trade_accrued_interest trade_face_value trade_liquidity_rate volume_min volume_max
        volume_step volume_limit swap_long swap_short margin_initial margin_maintenance session_volume
        session_turnover session_interest session_buy_orders_volume session_sell_orders_volume session_open
        session_close session_aw session_price_settlement session_price_limit_min session_price_limit_max
        margin_hedged price_change price_volatility price_theoretical price_greeks_delta price_greeks_theta
        price_greeks_gamma price_greeks_vega price_greeks_rho price_greeks_omega price_sensitivity"""),
    (str, """basis category currency_base currency_profit currency_margin bank description exchange formula isin name
        page path"""),
)
Tick = _record("Tick", (int, "time"), (float, "bid ask last"), (int, "volume time_msc flags"), (float, "volume_real"))
TradeRequest = _record(
    "TradeRequest",
    (int, "action magic order"),
    (str, "symbol"),
    (float, "volume price stoplimit sl tp"),
    (int, "deviation type type_filling type_time expiration"),
    (str, "comment"),
    (int, "position position_by"),
)
OrderCheckResult = _record(
    "OrderCheckResult",
    (int, "retcode"),
    (float, "balance equity profit margin margin_free margin_level"),
    (str, "comment"),
    (object, "request"),
)
OrderSendResult = _record(
    "OrderSendResult",
    (int, "retcode deal order"),
    (float, "volume price bid ask"),
    (str, "comment"),
    (int, "request_id retcode_external"),
    (object, "request"),
)
TradePosition = _record(
    "TradePosition",
    (int, "ticket time time_msc time_update time_update_msc type magic identifier reason"),
    (float, "volume price_open sl tp price_current swap profit"),
    (str, "symbol comment external_id"),
)
TradeOrder = _record(
    "TradeOrder",
    (int, """ticket time_setup time_setup_msc time_done time_done_msc time_expiration type type_time type_filling
        state magic position_id position_by_id reason"""),
    (float, "volume_initial volume_current price_open sl tp price_current price_stoplimit"),
    (str, "symbol comment external_id"),
)
TradeDeal = _record(
    "TradeDeal",
    (int, "ticket order time time_msc type entry magic position_id reason"),
    (float, "volume price commission swap profit fee"),
    (str, "symbol comment external_id"),
)
