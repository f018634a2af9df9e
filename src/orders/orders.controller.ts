import { Controller } from '@nestjs/common';
import { TERMINAL_ERRORS, TRADE_ACCOUNT, type AccountCall } from '../accounts/account-call.js';
import { Called, Endpoint } from '../platform/api/endpoint.js';
import type { ErrorCode } from '../platform/errors.js';
import { OrderCheckService } from './order-check.service.js';
import {
  CancelOrder,
  CheckOrder,
  CheckView,
  CloseBy,
  ClosePosition,
  ModifyOrder,
  PlaceOrder,
  SetPositionLevels,
} from './orders.dto.js';
import { OrdersService } from './orders.service.js';
import * as tools from './orders.tools.js';
import { RequestView, TRADE_STATUSES } from './requests/request.views.js';
import { ClosePositions } from './sweeps/close-positions.dto.js';
import { ClosePositionsService } from './sweeps/close-positions.service.js';
import { ClosePositionsView } from './sweeps/sweep.views.js';

function tradeCall(...errors: ErrorCode[]) {
  return {
    access: TRADE_ACCOUNT,
    output: RequestView,
    statuses: TRADE_STATUSES,
    errors: [...TERMINAL_ERRORS, 'key_reused', 'limit_exceeded', 'no_such_symbol', 'no_price', ...errors],
  } as const;
}

@Controller()
export class OrdersController {
  constructor(
    private readonly orders: OrdersService,
    private readonly checks: OrderCheckService,
    private readonly batches: ClosePositionsService,
  ) {}

  @Endpoint({
    route: 'POST /v1/accounts/:account/orders',
    manual: tools.PLACE_ORDER,
    input: PlaceOrder,
    ...tradeCall('kill_switch_engaged', 'entries_held', 'symbol_busy'),
  })
  place(@Called() call: AccountCall<PlaceOrder>) {
    return this.orders.place(call);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/orders/check',
    manual: tools.CHECK_ORDER,
    access: TRADE_ACCOUNT,
    input: CheckOrder,
    output: CheckView,
    errors: [...TERMINAL_ERRORS, 'bad_command', 'no_price'],
  })
  check(@Called() call: AccountCall<CheckOrder>) {
    return this.checks.check(call);
  }

  @Endpoint({
    route: 'PATCH /v1/accounts/:account/orders/:order',
    manual: tools.MODIFY_ORDER,
    input: ModifyOrder,
    ...tradeCall('no_such_order', 'kill_switch_engaged', 'entries_held', 'symbol_busy'),
  })
  modify(@Called() call: AccountCall<ModifyOrder>) {
    return this.orders.modify(call);
  }

  @Endpoint({
    route: 'DELETE /v1/accounts/:account/orders/:order',
    manual: tools.CANCEL_ORDER,
    input: CancelOrder,
    wayOut: true,
    ...tradeCall('no_such_order'),
  })
  cancel(@Called() call: AccountCall<CancelOrder>) {
    return this.orders.cancel(call);
  }

  @Endpoint({
    route: 'PATCH /v1/accounts/:account/positions/:position',
    manual: tools.SET_POSITION_LEVELS,
    input: SetPositionLevels,
    wayOut: true,
    ...tradeCall('no_such_position', 'rate_limited'),
  })
  setLevels(@Called() call: AccountCall<SetPositionLevels>) {
    return this.orders.setLevels(call);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/positions/:position/close',
    manual: tools.CLOSE_POSITION,
    input: ClosePosition,
    wayOut: true,
    ...tradeCall('no_such_position', 'symbol_busy'),
  })
  close(@Called() call: AccountCall<ClosePosition>) {
    return this.orders.close(call);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/positions/:position/close-by',
    manual: tools.CLOSE_BY,
    input: CloseBy,
    wayOut: true,
    ...tradeCall('no_such_position', 'symbol_busy'),
  })
  closeBy(@Called() call: AccountCall<CloseBy>) {
    return this.orders.closeBy(call);
  }

  @Endpoint({
    route: 'POST /v1/accounts/:account/positions/close',
    manual: tools.CLOSE_POSITIONS,
    input: ClosePositions,
    wayOut: true,
    ...tradeCall(),
    output: ClosePositionsView,
    statuses: [200, 202],
  })
  closeMany(@Called() call: AccountCall<ClosePositions>) {
    return this.batches.close(call);
  }
}
