import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { TERMINAL_ERRORS } from '../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { pageOf } from '../platform/api/fields.js';
import { ApiError } from '../platform/errors.js';
import { LeaderboardsService } from './leaderboards.service.js';
import {
  BoardQuery,
  CompetitionFilter,
  CompetitionView,
  DraftEdit,
  EntrantView,
  EntryView,
  Funding,
  Leaderboard,
  Named,
  NewCompetition,
  PublicBoard,
  Registration,
  ResolvedSymbols,
  SymbolQuestion,
} from './competitions.dto.js';
import { CompetitionsService } from './competitions.service.js';
import * as tools from './competitions.tools.js';
import { DraftsService } from './drafts.service.js';
import { EntriesService } from './entries.service.js';
import { resolveSymbol } from './symbols.js';

const needs = (scope: 'read' | 'register' | 'create') => ({ on: 'caller', scope }) as const;
const ORGANISING = {
  access: needs('create'),
  output: CompetitionView,
  errors: ['no_such_competition', 'wallet_not_bound', 'wrong_status', 'not_funded'],
} as const;

@Controller()
export class CompetitionsController {
  constructor(
    private readonly competitions: CompetitionsService,
    private readonly drafts: DraftsService,
    private readonly entries: EntriesService,
    private readonly leaderboards: LeaderboardsService,
  ) {}

  @Endpoint({
    route: 'GET /v1/competitions',
    manual: tools.LIST,
    access: needs('read'),
    input: CompetitionFilter,
    output: pageOf(CompetitionView),
  })
  list(@Called() { caller, input }: Call<undefined, CompetitionFilter>) {
    return this.competitions.list(caller, input, 'anyone');
  }

  @Endpoint({
    route: 'GET /v1/competitions/:slug',
    manual: tools.GET,
    access: needs('read'),
    input: Named,
    output: CompetitionView,
    errors: ['no_such_competition'],
  })
  async get(@Called() { caller, input }: Call<undefined, Named>) {
    return this.competitions.view(caller, await this.competitions.find(caller, input.slug));
  }

  @Endpoint({
    route: 'GET /v1/competitions/:slug/leaderboard',
    manual: tools.LEADERBOARD,
    access: needs('read'),
    input: BoardQuery,
    output: Leaderboard,
    errors: ['no_such_competition'],
  })
  async leaderboard(@Called() { caller, input }: Call<undefined, BoardQuery>) {
    return this.leaderboards.leaderboard(await this.competitions.find(caller, input.slug), input.limit);
  }

  @Endpoint({
    route: 'GET /v1/public/competitions/:slug',
    manual: {
      name: 'get_public_board',
      title: 'The public leaderboard',
      description: "With the leaders' equity curves.",
    },
    access: 'anyone',
    input: BoardQuery,
    output: PublicBoard,
    errors: ['no_such_competition'],
  })
  async publicBoard(@Called() { caller, input }: Call<undefined, BoardQuery>) {
    const competition = await this.competitions.find(caller, input.slug);
    const board = await this.leaderboards.leaderboard(competition, input.limit);
    return {
      ...board,
      competition: await this.competitions.view(caller, competition),
      curves: await this.leaderboards.curves(board.standings),
    };
  }

  @Endpoint({
    route: 'GET /v1/competitions/:slug/standing',
    manual: tools.STANDING,
    access: needs('read'),
    input: Named,
    output: EntryView,
    errors: ['no_such_competition', 'no_such_entry'],
  })
  async standing(@Called() { caller, input }: Call<undefined, Named>) {
    const competition = await this.competitions.find(caller, input.slug);
    const entry = await this.entries.own(caller, competition);
    if (!entry) throw new ApiError('no_such_entry', 'You have not joined it. See register_for_competition.');
    return this.leaderboards.entry(competition, entry);
  }

  @Endpoint({
    route: 'POST /v1/competitions/:slug/entries',
    manual: tools.REGISTER,
    access: needs('register'),
    input: Registration,
    output: EntryView,
    errors: [
      'no_such_competition',
      'wrong_status',
      'already_exists',
      'competition_full',
      'too_many',
      'no_host',
      'engine_busy',
    ],
  })
  async register(@Called() { caller, input }: Call<undefined, Registration>) {
    const competition = await this.competitions.find(caller, input.slug);
    return this.leaderboards.entry(competition, await this.entries.join(caller, competition, input.name));
  }

  @Endpoint({
    route: 'POST /v1/symbols/resolve',
    manual: tools.RESOLVE,
    access: needs('read'),
    input: SymbolQuestion,
    output: ResolvedSymbols,
    errors: ['no_such_competition', 'no_such_account', ...TERMINAL_ERRORS],
  })
  async resolveSymbols(@Called() { caller, input }: Call<undefined, SymbolQuestion>) {
    const listed = await this.competitions.symbolsFor(caller, input);
    return input.names.map((name) => resolveSymbol(name, listed));
  }

  @Endpoint({
    route: 'POST /v1/competitions',
    manual: tools.CREATE,
    ...ORGANISING,
    input: NewCompetition,
    statuses: [201],
    errors: ['wallet_not_bound', 'already_exists', 'too_many', 'no_such_account', 'no_such_symbol', ...TERMINAL_ERRORS],
  })
  async create(@Called() { caller, input }: Call<undefined, NewCompetition>) {
    return this.competitions.view(caller, await this.drafts.create(caller, input));
  }

  @Endpoint({
    route: 'PATCH /v1/competitions/:slug',
    manual: tools.EDIT,
    ...ORGANISING,
    input: DraftEdit,
    errors: [...ORGANISING.errors, 'too_many', 'no_such_account', 'no_such_symbol', ...TERMINAL_ERRORS],
  })
  async edit(@Called() { caller, input }: Call<undefined, DraftEdit>) {
    return this.competitions.view(caller, await this.drafts.edit(caller, input));
  }

  @Endpoint({ route: 'DELETE /v1/competitions/:slug', manual: tools.DELETE, ...ORGANISING, input: Named })
  async delete(@Called() { caller, input }: Call<undefined, Named>) {
    return this.competitions.view(caller, await this.drafts.delete(caller, input.slug));
  }

  @Endpoint({
    route: 'GET /v1/competitions/:slug/entries',
    manual: tools.ENTRANTS,
    access: needs('read'),
    input: Named,
    output: z.array(EntrantView),
    errors: ['no_such_competition'],
  })
  async entrants(@Called() { caller, input }: Call<undefined, Named>) {
    const entries = await this.leaderboards.allEntries(await this.competitions.find(caller, input.slug, 'organiser'));
    return entries.map((entry) => EntrantView.parse(entry));
  }

  @Endpoint({ route: 'POST /v1/competitions/:slug/fund', manual: tools.FUND, ...ORGANISING, input: Funding })
  async fund(@Called() { caller, input }: Call<undefined, Funding>) {
    return this.competitions.view(caller, await this.competitions.fund(caller, input));
  }

  @Endpoint({ route: 'POST /v1/competitions/:slug/publish', manual: tools.PUBLISH, ...ORGANISING, input: Named })
  async publish(@Called() { caller, input }: Call<undefined, Named>) {
    return this.competitions.view(caller, await this.competitions.publish(caller, input.slug, 'organiser'));
  }
}
