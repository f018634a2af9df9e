import { Controller } from '@nestjs/common';
import { Called, Endpoint } from '../platform/api/endpoint.js';
import { ManualTrade } from '../protocol/paper.js';
import { MANAGE_ACCOUNT, type AccountCall } from './account-call.js';
import {
  HeldPrice,
  ManualTradeView,
  NewFault,
  NewManualTrade,
  NewTransfer,
  PaperSymbol,
  PaperView,
  Rollover,
  manualTradeView,
  paperView,
} from './paper.dto.js';
import { PaperService } from './paper.service.js';

const CONTROL = {
  access: MANAGE_ACCOUNT,
  output: PaperView,
  errors: ['not_paper', 'no_such_symbol', 'account_not_connected'],
} as const;

@Controller()
export class PaperController {
  constructor(private readonly paper: PaperService) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/paper',
    manual: { name: 'get_paper', title: 'Paper broker', description: 'Its count of sends, faults and held prices.' },
    ...CONTROL,
  })
  async state(@Called() { subject: account }: AccountCall) {
    return paperView(await this.paper.state(account));
  }

  @Endpoint({
    route: 'PUT /v1/accounts/:account/paper/prices/:symbol',
    manual: {
      name: 'hold_paper_price',
      title: 'Hold a paper price',
      description: 'Sets the quote and holds it. Stops and pending orders trigger before the answer.',
    },
    input: HeldPrice,
    ...CONTROL,
  })
  async hold(@Called() { caller, subject: account, input: { symbol, bid, ask } }: AccountCall<HeldPrice>) {
    return paperView(await this.paper.setPrice(caller, account, symbol, { bid, ask }));
  }

  @Endpoint({
    route: 'DELETE /v1/accounts/:account/paper/prices/:symbol',
    manual: { name: 'release_paper_price', title: 'Release a paper price', description: 'Lets the price move again.' },
    input: PaperSymbol,
    ...CONTROL,
  })
  async release(@Called() { caller, subject: account, input }: AccountCall<PaperSymbol>) {
    return paperView(await this.paper.setPrice(caller, account, input.symbol, null));
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/paper/faults',
    manual: {
      name: 'add_paper_fault',
      title: 'Add a paper fault',
      description: 'Makes the broker or its terminal misbehave as real ones do.',
    },
    input: NewFault,
    ...CONTROL,
  })
  async addFault(@Called() { caller, subject: account, input: { kind, count, ms } }: AccountCall<NewFault>) {
    return paperView(await this.paper.setFault(caller, account, { kind, count, ms }));
  }

  @Endpoint({
    route: 'DELETE /v1/accounts/:account/paper/faults',
    manual: { name: 'clear_paper_faults', title: 'Clear paper faults', description: 'Ends every fault.' },
    ...CONTROL,
  })
  async clearFaults(@Called() { caller, subject: account }: AccountCall) {
    return paperView(await this.paper.setFault(caller, account, null));
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/paper/transfers',
    manual: {
      name: 'add_paper_transfer',
      title: 'Move paper money',
      description: 'Books a deposit, a withdrawal, a bonus or credit. Each call books one more.',
    },
    input: NewTransfer,
    ...CONTROL,
  })
  async transfer(@Called() { caller, subject: account, input: { kind, amount } }: AccountCall<NewTransfer>) {
    return paperView(await this.paper.transfer(caller, account, { kind, amount }));
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/paper/rollover',
    manual: {
      name: 'charge_paper_swap',
      title: 'Charge paper swap',
      description:
        "Charges the open positions their swap now, as the broker's midnight does. Its clock stays as it is.",
    },
    input: Rollover,
    ...CONTROL,
  })
  async rollOver(@Called() { caller, subject: account, input }: AccountCall<Rollover>) {
    return paperView(await this.paper.chargeSwap(caller, account, input.nights));
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/paper/manual',
    manual: {
      name: 'trade_paper_by_hand',
      title: 'Trade as a person in MT5',
      description:
        'Opens, closes or changes a position or an order at the paper broker itself: it makes no request, and neither limits nor ' +
        'the kill switch refuse it. Each call trades once more.',
    },
    input: NewManualTrade,
    ...CONTROL,
    access: { ...MANAGE_ACCOUNT, also: 'trade' },
    output: ManualTradeView,
  })
  async tradeByHand(@Called() { caller, subject: account, input }: AccountCall<NewManualTrade>) {
    return manualTradeView(await this.paper.tradeByHand(caller, account, ManualTrade.parse(input)));
  }
}
