import { Inject, Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import { Like, MoreThan, type EntityManager, type FindOptionsWhere } from 'typeorm';
import { noSuch } from '../access/endpoint-dispatcher.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { PriceSourcesService } from '../accounts/price-sources.service.js';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { toPage } from '../platform/api/fields.js';
import { baseUrl, Config } from '../platform/config.js';
import { Database, isDuplicate } from '../platform/database/database.js';
import { ApiError, invalid } from '../platform/errors.js';
import { Events, type Topic } from '../platform/events.js';
import { newId } from '../platform/ids.js';
import { grantOn, holds, isPerson, type Actor, type Principal } from '../platform/principal.js';
import { PAPER_SYMBOLS } from '../protocol/paper.js';
import { Competition, CompetitionEntry } from './competition.entities.js';
import type {
  CompetitionFilter,
  CompetitionView,
  Edit,
  Flagging,
  Funding,
  NewCompetition,
  SymbolQuestion,
} from './competitions.dto.js';
import { statusAt } from './standings.js';
import { resolveSymbol } from './symbols.js';

const DAY_MS = 86_400_000;
const [MAX_DAYS, MAX_LEAD_DAYS] = [90, 365];
/**
 * How many competitions may be unfinished at once. Anyone can make more wallets, so all wallets together have a limit
 * too.
 */
const MAX_OPEN = { person: 100, wallet: 3, allWallets: 200 };

/** A competition was published, or its times may have changed. */
export const COMPETITION_CHANGED: Topic<null> = { name: 'competition_changed' };

const organiserOf = ({ wallet, user, id }: Principal) => wallet?.address ?? user ?? id;

export function wrongStatus(competition: Competition, rule: string): ApiError {
  return new ApiError('wrong_status', `The competition is ${statusAt(competition, Clock.now())}. ${rule}`);
}

export function lockCompetition(manager: EntityManager, id: string): Promise<Competition> {
  return manager.findOneOrFail(Competition, { where: { id }, lock: { mode: 'pessimistic_write' } });
}

/** Creates, funds, publishes and edits competitions. `CompetitionScorer` takes over when one starts. */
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
      `No competition${as === 'organiser' ? ' of yours' : ''} has this slug. See list_competitions.`,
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
      entrants: await this.db.repository(CompetitionEntry).countBy({ competitionId: id, status: 'admitted' }),
      max_entrants: competition.maxEntrants,
      yours: competition.organiser === organiserOf(caller),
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

  async create(caller: Principal, asked: NewCompetition): Promise<Competition> {
    this.requireWallet(caller);
    const { slug, title, description, ranking, vetted, limits = {}, starts_at: startsAt, ends_at: endsAt } = asked;
    checkWindow({ startsAt, endsAt });
    const listed = await this.symbolsFor(caller, { account: asked.follows });
    const resolved = asked.symbols.map((name) => resolveSymbol(name, listed));
    const unclear = resolved.filter(({ symbol }) => symbol === null);
    if (unclear.length > 0)
      throw new ApiError('invalid_request', 'symbols has names that fit no symbol, or several. See `unclear`.', {
        fields: { unclear },
      });
    const symbols = [...new Set(resolved.flatMap(({ symbol }) => symbol ?? []))];

    const id = newId('cmp');
    const source = asked.follows === undefined ? undefined : await this.priceSources.source(caller, asked.follows);
    const competition: Competition = {
      id,
      slug,
      title,
      description,
      ranking,
      vetted,
      limits,
      symbols,
      startsAt,
      endsAt,
      maxEntrants: asked.max_entrants,
      organiser: organiserOf(caller),
      stage: 'draft',
      flag: null,
      bankroll: null,
      createdAt: Clock.now(),
      prices: source
        ? {
            feed: await this.priceSources.describe(source, id, symbols),
            source: { id: source.id, driver: source.driver },
          }
        : { walk: { secret: randomBytes(32).toString('hex') } },
    };
    await this.audit
      .commit(
        caller,
        { action: 'competition.create', workspace: null, subject: id, details: { slug } },
        async (manager) => {
          // Locking the wallet's rows makes its calls take turns, so that two at once cannot both pass the count.
          await manager.query('SELECT 1 FROM wallet_secrets WHERE address = ? FOR UPDATE', [competition.organiser]);
          await refuseIfTooMany(manager, caller);
          await manager.insert(Competition, competition);
          if ('feed' in competition.prices && source)
            await this.priceSources.store(manager, source, competition.prices.feed, endsAt);
        },
      )
      .catch((error: unknown) => {
        throw isDuplicate(error) ? new ApiError('already_exists', 'This slug is taken. Choose another.') : error;
      });
    return competition;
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
      if (held.bankroll === null) throw new ApiError('not_funded', 'Set the bankroll first, with fund_competition.');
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
    action: string,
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
  private requireWallet(caller: Principal): void {
    if (!this.config.WALLET_SIGN_IN || caller.wallet || isPerson(caller)) return;
    throw new ApiError(
      'wallet_not_bound',
      'This credential has no wallet. Get one that has from POST /v1/agent/session.',
    );
  }
}

type Changes = Partial<Omit<Competition, 'limits' | 'prices'>>;

function checkWindow({ startsAt, endsAt }: Pick<Competition, 'startsAt' | 'endsAt'>): void {
  if (endsAt <= startsAt || endsAt <= Clock.now()) throw invalid('ends_at must be after starts_at, and in the future.');
  if (endsAt.getTime() - startsAt.getTime() > MAX_DAYS * DAY_MS)
    throw invalid(`ends_at must be at most ${MAX_DAYS} days after starts_at.`);
  if (startsAt.getTime() - Clock.nowMs() > MAX_LEAD_DAYS * DAY_MS)
    throw invalid(`starts_at must be within ${MAX_LEAD_DAYS} days.`);
}

async function refuseIfTooMany(manager: EntityManager, caller: Principal): Promise<void> {
  const open = (organiser: FindOptionsWhere<Competition>['organiser']) =>
    manager.countBy(Competition, { organiser, endsAt: MoreThan(Clock.now()) });
  const most = caller.wallet ? MAX_OPEN.wallet : MAX_OPEN.person;
  if ((await open(organiserOf(caller))) >= most)
    throw new ApiError('too_many', `You have ${most} competitions that have not ended. Wait for one to end.`);
  if (caller.wallet && (await open(Like('0x%'))) >= MAX_OPEN.allWallets)
    throw new ApiError('too_many', 'This gateway takes no more competitions from wallets for now.');
}
