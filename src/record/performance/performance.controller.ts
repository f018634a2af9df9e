import { Controller } from '@nestjs/common';
import { READ_ACCOUNT, READ_ACCOUNTS, TERMINAL_ERRORS, type AccountCall } from '../../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { GET_PERFORMANCE } from '../record.tools.js';
import { RecordedAccounts } from '../recorded-accounts.js';
import { AccountPerformanceQuery, PerformanceQuery, PerformanceView } from './performance.dto.js';
import { PerformanceService } from './performance.service.js';

@Controller()
export class PerformanceController {
  constructor(
    private readonly recorded: RecordedAccounts,
    private readonly performance: PerformanceService,
  ) {}

  @Endpoint({
    route: 'GET /v1/performance',
    operationId: 'get_combined_performance',
    manual: GET_PERFORMANCE,
    access: READ_ACCOUNTS,
    input: PerformanceQuery,
    output: PerformanceView,
    errors: ['no_such_account', 'no_such_symbol', 'range_too_large'],
  })
  async get(@Called() call: Call<string[], PerformanceQuery>) {
    return this.performance.of(await this.recorded.named(call), call.input);
  }

  @Endpoint({
    route: 'GET /v1/accounts/:account/performance',
    operationId: 'get_performance',
    manual: {
      name: 'get_account_performance',
      title: "One account's performance",
      description:
        "A period's result after all costs. It is refused while some of the account's trades may be missing.",
    },
    access: READ_ACCOUNT,
    input: AccountPerformanceQuery,
    output: PerformanceView,
    errors: [...TERMINAL_ERRORS, 'no_such_symbol', 'range_too_large'],
  })
  getOfAccount(@Called() { subject: account, input }: AccountCall<AccountPerformanceQuery>) {
    return this.performance.ofOne(account, input);
  }
}
