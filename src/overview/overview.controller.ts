import { Controller } from '@nestjs/common';
import { READ_ACCOUNT, type AccountCall } from '../accounts/account-call.js';
import { Called, Endpoint } from '../platform/api/endpoint.js';
import { EquityService } from './equity.service.js';
import { EquityCurve, EquityQuery } from './overview.dto.js';

@Controller()
export class OverviewController {
  constructor(private readonly equity: EquityService) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/equity',
    manual: {
      name: 'get_equity_curve',
      title: 'Equity curve',
      description: 'Balance and equity as they were sampled.',
    },
    access: READ_ACCOUNT,
    input: EquityQuery,
    output: EquityCurve,
  })
  getEquityCurve(@Called() { subject: account, input }: AccountCall<EquityQuery>) {
    return this.equity.curve(account, input.days);
  }
}
