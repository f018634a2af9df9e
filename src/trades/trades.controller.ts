import { Controller } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { INSTRUCTION_STATUSES, InstructionView } from './instruction.dto.js';
import { OpenTrade } from './open-trade.dto.js';
import { OpenTradeService } from './open-trade.service.js';
import { OPEN_TRADE } from './trades.tools.js';

@Controller()
export class TradesController {
  constructor(private readonly trades: OpenTradeService) {}

  @Endpoint({
    route: 'POST /v1/trades',
    manual: OPEN_TRADE,
    access: { on: 'workspaces', scope: 'trade', perAccount: true, sparesMt5: true },
    input: OpenTrade,
    output: InstructionView,
    statuses: INSTRUCTION_STATUSES,
    errors: ['no_such_account', 'paper_only', 'key_reused', 'limit_exceeded', 'engine_busy'],
  })
  open(@Called() call: Call<string[], OpenTrade>) {
    return this.trades.open(call);
  }
}
