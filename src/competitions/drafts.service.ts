import { Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import { Like, MoreThan, type EntityManager, type FindOptionsWhere } from 'typeorm';
import type { Account } from '../accounts/account.entity.js';
import { PriceSourcesService } from '../accounts/price-sources.service.js';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { Database, isDuplicate } from '../platform/database/database.js';
import { ApiError, fieldError } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import type { Principal } from '../platform/principal.js';
import { Competition } from './competition.entities.js';
import type { DraftEdit, NewCompetition } from './competitions.dto.js';
import {
  checkWindow,
  CompetitionsService,
  followedBy,
  lockCompetition,
  organiserOf,
  wrongStatus,
} from './competitions.service.js';
import { resolveSymbol } from './symbols.js';

/**
 * How many competitions may be unfinished at once. Anyone can make more wallets, so all wallets together have a limit
 * too.
 */
const MAX_OPEN = { person: 100, wallet: 3, allWallets: 200 };

/** What is traded and at whose prices. `source` is the account that is followed, if any. */
type Market = Pick<Competition, 'symbols' | 'prices'> & { source?: Account };

/** Creates, edits and deletes competitions that are not published yet. */
@Injectable()
export class DraftsService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly priceSources: PriceSourcesService,
    private readonly competitions: CompetitionsService,
  ) {}

  async create(caller: Principal, asked: NewCompetition): Promise<Competition> {
    this.competitions.requireWallet(caller);
    const { slug, title, description, ranking, vetted, limits = {}, starts_at: startsAt, ends_at: endsAt } = asked;
    checkWindow({ startsAt, endsAt });
    const id = newId('cmp');
    const market = await this.marketOf(caller, id, asked.symbols, asked.follows);
    const competition: Competition = {
      id,
      slug,
      title,
      description,
      ranking,
      vetted,
      limits,
      symbols: market.symbols,
      prices: market.prices,
      startsAt,
      endsAt,
      maxEntrants: asked.max_entrants,
      organiser: organiserOf(caller),
      stage: 'draft',
      flag: null,
      bankroll: null,
      createdAt: Clock.now(),
    };
    const change = { action: 'competition.create', workspace: null, subject: id, details: { slug } } as const;
    await this.audit
      .commit(caller, change, async (manager) => {
        await refuseIfTooMany(manager, caller);
        await manager.insert(Competition, competition);
        await this.follow(manager, competition, market);
      })
      .catch((error: unknown) => {
        throw isDuplicate(error)
          ? fieldError('already_exists', 'slug', `"${slug}" is taken by another competition`)
          : error;
      });
    return competition;
  }

  async edit(caller: Principal, asked: DraftEdit): Promise<Competition> {
    const draft = await this.own(caller, asked.slug);
    const { id } = draft;
    const follows = asked.follows === undefined ? followedBy(draft) : asked.follows;
    const isNewMarket = asked.symbols !== undefined || asked.follows !== undefined;
    const market = isNewMarket && (await this.marketOf(caller, id, asked.symbols ?? draft.symbols, follows));

    // The entry records what was asked, not what is stored, which has the random walk's secret.
    const change = { action: 'competition.edit', workspace: null, subject: id, details: asked } as const;
    return this.audit.commit(caller, change, async (manager) => {
      const held = await lockDraft(manager, id);
      const edited = {
        ...(market && { symbols: market.symbols, prices: market.prices }),
        title: asked.title ?? held.title,
        description: asked.description ?? held.description,
        startsAt: asked.starts_at ?? held.startsAt,
        endsAt: asked.ends_at ?? held.endsAt,
        ranking: asked.ranking ?? held.ranking,
        maxEntrants: asked.max_entrants ?? held.maxEntrants,
        vetted: asked.vetted ?? held.vetted,
        limits: asked.limits ?? held.limits,
      };
      if (asked.starts_at ?? asked.ends_at) checkWindow(edited);
      // A draft whose end has passed is not counted, so giving it a new end is like making another.
      if (held.endsAt <= Clock.now() && edited.endsAt > Clock.now()) await refuseIfTooMany(manager, caller);
      await manager.update(Competition, { id }, edited);
      if (market) await this.follow(manager, { id, endsAt: edited.endsAt }, market);
      else await this.priceSources.setEnd(manager, id, edited.endsAt);
      return Object.assign(held, edited);
    });
  }

  async delete(caller: Principal, slug: string): Promise<Competition> {
    const { id, title } = await this.own(caller, slug);
    const change = { action: 'competition.delete', workspace: null, subject: id, details: { slug, title } } as const;
    return this.audit.commit(caller, change, async (manager) => {
      const held = await lockDraft(manager, id);
      await manager.delete(Competition, { id });
      await this.priceSources.delete(id, manager);
      return held;
    });
  }

  private async own(caller: Principal, slug: string): Promise<Competition> {
    this.competitions.requireWallet(caller);
    return refuseUnlessDraft(await this.competitions.find(caller, slug, 'organiser'));
  }

  private async marketOf(caller: Principal, id: string, names: string[], follows?: string | null): Promise<Market> {
    const listed = await this.competitions.symbolsFor(caller, { account: follows ?? undefined });
    const resolved = names.map((name) => resolveSymbol(name, listed));
    const unclear = resolved.filter(({ symbol }) => symbol === null);
    if (unclear.length > 0) {
      const quoted = unclear.map(({ name }) => JSON.stringify(name)).join(', ');
      const { message, extra } = fieldError('invalid_request', 'symbols', `has no single match for ${quoted}`);
      throw new ApiError('invalid_request', message, { ...extra, fields: { unclear } });
    }
    const symbols = [...new Set(resolved.flatMap(({ symbol }) => symbol ?? []))];
    if (!follows) return { symbols, prices: { walk: { secret: randomBytes(32).toString('hex') } } };

    const source = await this.priceSources.source(caller, follows);
    const feed = await this.priceSources.describe(source, id, symbols);
    return { symbols, source, prices: { feed, source: { id: source.id, driver: source.driver } } };
  }

  private follow(
    manager: EntityManager,
    { id, endsAt }: Pick<Competition, 'id' | 'endsAt'>,
    { source, prices }: Market,
  ): Promise<void> {
    return source && 'feed' in prices
      ? this.priceSources.store(manager, source, prices.feed, endsAt)
      : this.priceSources.delete(id, manager);
  }
}

function refuseUnlessDraft(competition: Competition): Competition {
  if (competition.stage === 'draft') return competition;
  throw wrongStatus(competition, 'Its organiser can edit or delete it only as a draft.');
}

async function lockDraft(manager: EntityManager, id: string): Promise<Competition> {
  return refuseUnlessDraft(await lockCompetition(manager, id));
}

async function refuseIfTooMany(manager: EntityManager, caller: Principal): Promise<void> {
  // Locking the wallet's rows makes its calls take turns, so that two at once cannot both pass the count.
  await manager.query('SELECT 1 FROM wallet_secrets WHERE address = ? FOR UPDATE', [organiserOf(caller)]);
  const open = (organiser: FindOptionsWhere<Competition>['organiser']) =>
    manager.countBy(Competition, { organiser, endsAt: MoreThan(Clock.now()) });
  const most = caller.wallet ? MAX_OPEN.wallet : MAX_OPEN.person;
  if ((await open(organiserOf(caller))) >= most)
    throw new ApiError('too_many', `You have ${most} competitions that have not ended. Wait for one to end.`);
  if (caller.wallet && (await open(Like('0x%'))) >= MAX_OPEN.allWallets)
    throw new ApiError('too_many', 'This gateway takes no more competitions from wallets for now.');
}
