import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf } from '../platform/api/fields.js';
import { LeaderboardsService } from './leaderboards.service.js';
import {
  CompetitionFilter,
  CompetitionView,
  Edit,
  EntryView,
  Flagging,
  Named,
  EntryDecision,
} from './competitions.dto.js';
import { CompetitionsService } from './competitions.service.js';
import * as tools from './competitions.tools.js';
import { EntriesService } from './entries.service.js';

const access = { on: 'caller', scope: 'admin:competitions' } as const;
const CHANGING = {
  access,
  output: CompetitionView,
  errors: ['no_such_competition', 'wrong_status', 'not_funded'],
} as const;
const DECIDING = {
  access,
  input: EntryDecision,
  output: EntryView,
  errors: ['no_such_competition', 'no_such_entry', 'wrong_status', 'already_exists', 'no_host'],
} as const;

/** What an admin can do to anyone's competition. */
@Controller()
export class CompetitionsAdminController {
  constructor(
    private readonly competitions: CompetitionsService,
    private readonly entries: EntriesService,
    private readonly leaderboards: LeaderboardsService,
  ) {}

  @Endpoint({
    route: 'GET /v1/admin/competitions',
    manual: tools.ADMIN_LIST,
    access,
    input: CompetitionFilter,
    output: pageOf(CompetitionView),
  })
  list(@Called() { caller, input }: Call<undefined, CompetitionFilter>) {
    return this.competitions.list(caller, input, 'admin');
  }

  @Endpoint({
    route: 'GET /v1/admin/competitions/:slug/entries',
    manual: tools.ADMIN_ENTRIES,
    access,
    input: Named,
    output: z.array(EntryView),
    errors: ['no_such_competition'],
  })
  async listEntries(@Called() { caller, input }: Call<undefined, Named>) {
    return this.leaderboards.allEntries(await this.competitions.find(caller, input.slug, 'admin'));
  }

  @Endpoint({ route: 'PATCH /v1/admin/competitions/:slug', manual: tools.ADMIN_EDIT, ...CHANGING, input: Edit })
  async edit(@Called() { caller, input }: Call<undefined, Edit>) {
    return this.competitions.view(caller, await this.competitions.edit(caller, input));
  }

  @Endpoint({
    route: 'POST /v1/admin/competitions/:slug/publish',
    manual: tools.ADMIN_PUBLISH,
    ...CHANGING,
    input: Named,
  })
  async publish(@Called() { caller, input }: Call<undefined, Named>) {
    return this.competitions.view(caller, await this.competitions.publish(caller, input.slug, 'admin'));
  }

  @Endpoint({ route: 'POST /v1/admin/competitions/:slug/flag', manual: tools.ADMIN_FLAG, ...CHANGING, input: Flagging })
  async flag(@Called() { caller, input }: Call<undefined, Flagging>) {
    return this.competitions.view(caller, await this.competitions.flag(caller, input));
  }

  @Endpoint({ route: 'POST /v1/admin/competitions/:slug/entries/:entry/admit', manual: tools.ADMIN_ADMIT, ...DECIDING })
  async admit(@Called() { caller, input }: Call<undefined, EntryDecision>) {
    const competition = await this.competitions.find(caller, input.slug, 'admin');
    return this.leaderboards.entry(competition, await this.entries.admit(caller, competition, input));
  }

  @Endpoint({
    route: 'POST /v1/admin/competitions/:slug/entries/:entry/disqualify',
    manual: tools.ADMIN_DISQUALIFY,
    ...DECIDING,
  })
  async disqualify(@Called() { caller, input }: Call<undefined, EntryDecision>) {
    const competition = await this.competitions.find(caller, input.slug, 'admin');
    return this.leaderboards.entry(competition, await this.entries.disqualify(caller, competition, input));
  }
}
