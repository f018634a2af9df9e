import { Controller } from '@nestjs/common';
import { READ_ACCOUNTS } from '../../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { RecordedAccounts } from '../recorded-accounts.js';
import { QualityQuery, QualityView } from './quality.dto.js';
import { QualityService } from './quality.service.js';
import { GET_EXECUTION_QUALITY } from './quality.tools.js';

@Controller()
export class QualityController {
  constructor(
    private readonly recorded: RecordedAccounts,
    private readonly quality: QualityService,
  ) {}

  @Endpoint({
    route: 'GET /v1/execution',
    manual: GET_EXECUTION_QUALITY,
    access: READ_ACCOUNTS,
    input: QualityQuery,
    output: QualityView,
    errors: ['no_such_account', 'no_such_symbol', 'range_too_large'],
  })
  async get(@Called() call: Call<string[], QualityQuery>) {
    return this.quality.of(await this.recorded.named(call), call.input);
  }
}
