import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { READ_ACCOUNT, TERMINAL_ERRORS, TRADE_ACCOUNT, type AccountCall } from '../../accounts/account-call.js';
import { TradeListFilter } from '../../market/market.dto.js';
import { LIST_POSITIONS } from '../../market/market.tools.js';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { INSTRUCTION_STATUSES } from '../instruction.dto.js';
import { ManagePositions, ManagedView } from './manage.dto.js';
import { ManageService } from './manage.service.js';
import { MANAGE_POSITIONS } from './manage.tools.js';
import { PlannedPositionView } from './planned-position.view.js';
import { PositionList } from './position-list.js';

@Controller()
export class PositionsController {
  constructor(
    private readonly list: PositionList,
    private readonly manager: ManageService,
  ) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/positions',
    operationId: 'positions',
    manual: LIST_POSITIONS,
    access: READ_ACCOUNT,
    input: TradeListFilter,
    output: z.array(PlannedPositionView),
    errors: TERMINAL_ERRORS,
  })
  positions(@Called() { subject: account, input }: AccountCall<TradeListFilter>) {
    return this.list.of(account, input);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/positions/manage',
    manual: MANAGE_POSITIONS,
    access: TRADE_ACCOUNT,
    input: ManagePositions,
    output: ManagedView,
    statuses: INSTRUCTION_STATUSES,
    errors: [
      ...TERMINAL_ERRORS,
      'key_reused',
      'no_such_position',
      'no_such_symbol',
      'plan_clash',
      'too_many',
      'rate_limited',
    ],
    wayOut: true,
  })
  manage(@Called() call: AccountCall<ManagePositions>) {
    return this.manager.manage(call);
  }
}
