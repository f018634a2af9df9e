import { Controller } from '@nestjs/common';
import { READ_ACCOUNTS } from '../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf } from '../platform/api/fields.js';
import { AccountStanding, StandingsQuery } from './standings.dto.js';
import { StandingsService } from './standings.service.js';

@Controller()
export class StandingsController {
  constructor(private readonly standings: StandingsService) {}

  @Endpoint({
    route: 'GET /v1/overview',
    manual: {
      name: 'list_standings',
      title: 'How each account stands',
      description:
        "Each account's day, its room to each limit, its open risk and whether it is guarded, the oldest account " +
        'first. A terminal that does not answer leaves only its own `live` null.',
    },
    access: READ_ACCOUNTS,
    input: StandingsQuery,
    output: pageOf(AccountStanding),
  })
  get(@Called() { caller, subject: workspaces, input }: Call<string[], StandingsQuery>) {
    return this.standings.page(
      caller.grants.filter(({ workspace }) => workspaces.includes(workspace)),
      input,
    );
  }
}
