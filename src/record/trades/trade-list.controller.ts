import { Controller } from '@nestjs/common';
import { READ_ACCOUNTS } from '../../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { ApiError } from '../../platform/errors.js';
import { grantOn } from '../../platform/principal.js';
import { ADD_TRADE_NOTE, GET_TRADE, LIST_TRADES } from '../record.tools.js';
import { TradeList } from './trade-list.service.js';
import { TradeNotes } from './trade-notes.js';
import { NamedNote, NamedTrade, NewNote, TradeDetail, TradePage, TradesQuery } from './trade.dto.js';

const TRADE_ACCOUNTS = { on: 'workspaces', scope: 'trade', perAccount: true, sparesMt5: true } as const;

@Controller()
export class TradeListController {
  constructor(
    private readonly trades: TradeList,
    private readonly notes: TradeNotes,
  ) {}

  @Endpoint({
    route: 'GET /v1/trades',
    manual: LIST_TRADES,
    access: READ_ACCOUNTS,
    input: TradesQuery,
    output: TradePage,
    errors: ['no_such_account', 'no_such_symbol', 'range_too_large'],
  })
  list(@Called() call: Call<string[], TradesQuery>) {
    return this.trades.page(call);
  }

  @Endpoint({
    route: 'GET /v1/trades/:trade',
    manual: GET_TRADE,
    access: READ_ACCOUNTS,
    input: NamedTrade,
    output: TradeDetail,
    errors: ['no_such_trade'],
  })
  get(@Called() call: Call<string[], NamedTrade>) {
    return this.trades.detail(call);
  }

  @Endpoint({
    route: 'POST /v1/trades/:trade/notes',
    manual: ADD_TRADE_NOTE,
    access: TRADE_ACCOUNTS,
    input: NewNote,
    output: TradeDetail,
    errors: ['no_such_trade', 'paper_only', 'too_many'],
  })
  async addNote(@Called() call: Call<string[], NewNote>) {
    await this.notes.add(await this.changeable(call), call.caller, call.input.text);
    return this.trades.detail(call);
  }

  @Endpoint({
    route: 'DELETE /v1/trades/:trade/notes/:note',
    manual: {
      name: 'delete_trade_note',
      title: "Delete a trade's note",
      description: 'Deletes a note that was added later. A key or an app deletes only its own.',
    },
    access: TRADE_ACCOUNTS,
    input: NamedNote,
    output: TradeDetail,
    errors: ['no_such_trade', 'no_such_note', 'paper_only', 'person_required'],
  })
  async deleteNote(@Called() call: Call<string[], NamedNote>) {
    await this.notes.delete(await this.changeable(call), call.caller, call.input.note);
    return this.trades.detail(call);
  }

  private async changeable(call: Call<string[], NamedTrade>) {
    const { trade, account } = await this.trades.require(call);
    if (grantOn(call.caller, account)?.paperOnly && account.driver !== 'paper')
      throw new ApiError('paper_only', 'This credential changes only paper accounts.');
    return trade;
  }
}
