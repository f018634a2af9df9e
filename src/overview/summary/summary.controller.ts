import { Controller } from '@nestjs/common';
import { READ_ACCOUNTS } from '../../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { GET_OVERVIEW } from '../overview.tools.js';
import { Summary, SummaryQuery } from './summary.dto.js';
import { SummaryService } from './summary.service.js';

@Controller()
export class SummaryController {
  constructor(private readonly summary: SummaryService) {}

  @Endpoint({
    route: 'GET /v1/overview/summary',
    manual: GET_OVERVIEW,
    access: READ_ACCOUNTS,
    input: SummaryQuery,
    output: Summary,
    errors: ['no_such_account'],
  })
  get(@Called() { caller, subject: workspaces, input }: Call<string[], SummaryQuery>) {
    return this.summary.of(caller, workspaces, input);
  }
}
