import { Inject, Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { noSuch } from '../access/endpoint-dispatcher.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { PriceSourcesService } from '../accounts/price-sources.service.js';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { toPage } from '../platform/api/fields.js';
import { baseUrl, Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { ApiError, invalid, invalidField } from '../platform/errors.js';
import { Events, type Topic } from '../platform/events.js';
import { grantOn, holds, isPerson, type Actor, type Principal } from '../platform/principal.js';
import { PAPER_SYMBOLS } from '../protocol/paper.js';
import { Competition, CompetitionEntry } from './competition.entities.js';
import type {
  CompetitionFilter,
  CompetitionView,
  Edit,
  Flagging,
  Funding,
  SymbolQuestion,
} from './competitions.dto.js';
import { statusAt } from './standings.js';

const DAY_MS = 86_400_000;
const [MAX_DAYS, MAX_LEAD_DAYS] = [90, 365];

/** A competition was published, or its times may have changed. */
export const COMPETITION_CHANGED: Topic<null> = { name: 'competition_changed' };

export const organiserOf = ({ wallet, user, id }: Principal) => wallet?.address ?? user ?? id;

export const followedBy = ({ prices }: Competition) => ('source' in prices ? prices.source.id : null);

const STATUS_WORDS = {
  DRAFT: 'a draft',
  UPCOMING: 'upcoming',
  ACTIVE: 'active',
  SETTLING: 'settling',
  SETTLED: 'settled',
};

export function wrongStatus(competition: Competition, rule: string): ApiError {
  return new ApiError(
    'wrong_status',
    `The competition is ${STATUS_WORDS[statusAt(competition, Clock.now())]}. ${rule}`,
  );
}

export async function lockCompetition(manager: EntityManager, id: string): Promise<Competition> {
  const held = await manager.findOne(Competition, { where: { id }, lock: { mode: 'pessimistic_write' } });
  if (held) return held;
  throw new ApiError('no_such_competition', 'The draft has just been deleted.');
}

/** Finds, funds, publishes and oversees competitions. `CompetitionScorer` takes over when one starts. */
@Injectable()
export class CompetitionsService {
  constructor(
    private readonly events: Events,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly priceSources: PriceSourcesService,
    private readonly accounts: AccountsService,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** A draft and a flagged one are seen only by their organiser and by admins. */
  async find(caller: Principal, slug: string, as: 'anyone' | 'organiser' | 'admin' = 'anyone'): Promise<Competition> {
    const [found] = await this.db.table(Competition).select('WHERE slug = ?', [slug]);
    const isPublic = as === 'anyone' && found?.stage !== 'draft' && found?.flag === null;
    if (
      found &&
      (isPublic ||
        as === 'admin' ||
        (as === 'anyone' && holds(caller, 'admin:competitions')) ||
        found.organiser === organiserOf(caller))
    )
      return found;
    throw new ApiError(
      'no_such_competition',
      `There is no such competition${as === 'organiser' ? ' of yours' : ''}. See list_competitions.`,
    );
  }

  async list(caller: Principal, { status, before = 'z', limit }: CompetitionFilter, as: 'anyone' | 'admin') {
    const rows = await this.db.table(Competition).select(
      `WHERE id < ? AND (? OR organiser = ? OR (stage <> 'draft' AND flag IS NULL))
         AND (? IS NULL OR ? = CASE WHEN stage = 'draft' THEN 'DRAFT' WHEN stage <> 'published' THEN 'SETTLED'
           WHEN ? < starts_at THEN 'UPCOMING' WHEN ? < ends_at THEN 'ACTIVE' ELSE 'SETTLING' END)
       ORDER BY id DESC LIMIT ?`,
      [before, as === 'admin', organiserOf(caller), status, status, Clock.now(), Clock.now(), limit + 1],
    );
    const { items, next } = toPage(rows, limit, (row) => row);
    return { items: await Promise.all(items.map((row) => this.view(caller, row))), next };
  }

  async view(caller: Principal, competition: Competition): Promise<CompetitionView> {
    const { id, slug, title, description, symbols, ranking, limits, bankroll, vetted, flag, prices } = competition;
    const yours = competition.organiser === organiserOf(caller);
    const count = (status: CompetitionEntry['status']) =>
      this.db.repository(CompetitionEntry).countBy({ competitionId: id, status });
    return {
      slug,
      title,
      description,
      symbols,
      ranking,
      limits,
      bankroll,
      vetted,
      flag,
      status: statusAt(competition, Clock.now()),
      starts_at: competition.startsAt.toISOString(),
      ends_at: competition.endsAt.toISOString(),
      prices: 'walk' in prices ? 'random_walk' : prices.source.driver === 'mt5' ? 'broker' : 'organiser',
      currency: 'walk' in prices ? 'USD' : prices.feed.currency,
      follows: yours ? followedBy(competition) : null,
      entrants: await count('admitted'),
      waiting: vetted ? await count('pending') : 0,
      max_entrants: competition.maxEntrants,
      yours,
      leaderboard_url: `${baseUrl(this.config)}/app/leaderboard/${slug}`,
    };
  }

  async symbolsFor(
    caller: Principal,
    { slug, account }: Pick<SymbolQuestion, 'slug' | 'account'>,
  ): Promise<readonly string[]> {
    if (slug && account) throw invalid('Give slug or account, not both.');
    if (slug) return (await this.find(caller, slug)).symbols;
    if (!account) return PAPER_SYMBOLS;
    const found = await this.accounts.find(account);
    if (!found || !grantOn(caller, found)?.scopes.includes('read')) throw noSuch('account');
    return (await this.accounts.terminalOf(found).call('symbols', {})).map(({ name }) => name);
  }

  async fund(caller: Principal, { slug, bankroll }: Funding): Promise<Competition> {
    this.requireWallet(caller);
    return this.change(caller, await this.find(caller, slug, 'organiser'), 'fund', (held) => {
      if (held.stage !== 'draft') throw wrongStatus(held, 'Only a draft can be funded.');
      return { bankroll };
    });
  }

  async publish(caller: Principal, slug: string, as: 'organiser' | 'admin'): Promise<Competition> {
    if (as === 'organiser') this.requireWallet(caller);
    return this.change(caller, await this.find(caller, slug, as), 'publish', (held) => {
      if (held.bankroll === null)
        throw new ApiError('not_funded', 'It has no bankroll yet. Set one with fund_competition.');
      if (held.endsAt <= Clock.now()) throw wrongStatus(held, 'Its end has passed.');
      return { stage: 'published' };
    });
  }

  async edit(
    caller: Principal,
    { slug, title, description, max_entrants, starts_at, ends_at }: Edit,
  ): Promise<Competition> {
    return this.change(caller, await this.find(caller, slug, 'admin'), 'edit', async (held, manager) => {
      const window = { startsAt: starts_at ?? held.startsAt, endsAt: ends_at ?? held.endsAt };
      if (starts_at ?? ends_at) {
        const isOver = held.stage !== 'draft' && held.endsAt <= Clock.now();
        if (isOver || (await manager.existsBy(CompetitionEntry, { competitionId: held.id })))
          throw wrongStatus(held, 'Its window is fixed once someone has joined or it has ended.');
        checkWindow(window);
        await this.priceSources.setEnd(manager, held.id, window.endsAt);
      }
      return {
        ...window,
        title: title ?? held.title,
        description: description ?? held.description,
        maxEntrants: max_entrants ?? held.maxEntrants,
      };
    });
  }

  async flag(caller: Principal, { slug, flagged, reason = 'No reason was given.' }: Flagging): Promise<Competition> {
    return this.change(caller, await this.find(caller, slug, 'admin'), 'flag', () => ({
      flag: flagged ? reason : null,
    }));
  }

  private async change(
    actor: Actor,
    { id, slug }: Competition,
    action: 'fund' | 'publish' | 'edit' | 'flag',
    decide: (held: Competition, manager: EntityManager) => Changes | Promise<Changes>,
  ): Promise<Competition> {
    const changed = await this.db.transaction(async (manager) => {
      const held = await lockCompetition(manager, id);
      const changes = await decide(held, manager);
      await manager.update(Competition, { id }, changes);
      await this.audit.record(
        actor,
        { action: `competition.${action}`, workspace: null, subject: id, details: { slug, ...changes } },
        manager,
      );
      return Object.assign(held, changes);
    });
    this.events.publish(COMPETITION_CHANGED, null);
    return changed;
  }

  /** With wallet sign-in on, only a wallet or a person who is signed in to the dashboard may organise. */
  requireWallet(caller: Principal): void {
    if (!this.config.WALLET_SIGN_IN || caller.wallet || isPerson(caller)) return;
    throw new ApiError(
      'wallet_not_bound',
      'This credential has no wallet. Get one that has from POST /v1/agent/session.',
    );
  }
}

type Changes = Partial<Omit<Competition, 'limits' | 'prices'>>;

export function checkWindow({ startsAt, endsAt }: Pick<Competition, 'startsAt' | 'endsAt'>): void {
  if (endsAt <= startsAt || endsAt <= Clock.now())
    throw invalidField('ends_at', 'must be after the start, and in the future');
  if (endsAt.getTime() - startsAt.getTime() > MAX_DAYS * DAY_MS)
    throw invalidField('ends_at', `must be at most ${MAX_DAYS} days after the start`);
  if (startsAt.getTime() - Clock.nowMs() > MAX_LEAD_DAYS * DAY_MS)
    throw invalidField('starts_at', `must be within ${MAX_LEAD_DAYS} days`);
}
