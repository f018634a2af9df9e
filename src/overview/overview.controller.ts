import { Controller } from '@nestjs/common';
import { READ_ACCOUNT, TERMINAL_ERRORS, type AccountCall } from '../accounts/account-call.js';
import { Called, Endpoint } from '../platform/api/endpoint.js';
import { EquityService } from './equity.service.js';
import { EquityCurve, EquityQuery, PerformanceView, Period } from './overview.dto.js';
import { GET_PERFORMANCE } from './overview.tools.js';
import { PerformanceService } from './performance.service.js';

@Controller()
export class OverviewController {
  constructor(
    private readonly performance: PerformanceService,
    private readonly equity: EquityService,
  ) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/performance',
    manual: GET_PERFORMANCE,
    access: READ_ACCOUNT,
    input: Period,
    output: PerformanceView,
    errors: [...TERMINAL_ERRORS, 'range_too_large'],
  })
  getPerformance(@Called() { subject: account, input }: AccountCall<Period>) {
    return this.performance.of(account, input);
  }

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
