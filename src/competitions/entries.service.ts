import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { IsNull, type EntityManager } from 'typeorm';
import { AddsGrants } from '../access/extension-points.js';
import { AccountRepository } from '../accounts/account-repository.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { AccountSetupService, type AccountExtras } from '../accounts/account-setup.service.js';
import { foldName } from '../accounts/fold-name.js';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { KillSwitchService } from '../kill-switch/kill-switch.service.js';
import { Database } from '../platform/database/database.js';
import { batched } from '../platform/database/batched.js';
import { ApiError, fieldError, invalid } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import { holds, isPerson, type Actor, type Grant, type Principal, type Scope } from '../platform/principal.js';
import { COMPETITIONS_WORKSPACE, type Competition, CompetitionEntry } from './competition.entities.js';
import type { EntryDecision } from './competitions.dto.js';
import { lockCompetition, wrongStatus } from './competitions.service.js';
import { limitsOf } from './standings.js';

const MAX_ENTRIES_OF_AN_ENTRANT = 10;
/**
 * Entrants' accounts in all competitions together. Anyone can make more wallets, and each account uses a host's
 * resources.
 */
const MAX_ACCOUNTS = 10_000;

const MAX_WAITING = 2000;

const entrantOf = ({ wallet, lastingId, id }: Principal) => wallet?.address ?? lastingId ?? id;

/** Joins, admits and disqualifies entrants, and grants each the use of its competition accounts. */
@Injectable()
export class EntriesService {
  private readonly accountsOf = batched(
    (entrants) =>
      this.db.query<Pick<CompetitionEntry, 'entrant' | 'status'> & { account: string }>(
        'SELECT entrant, status, account_id AS account FROM competition_entries WHERE entrant IN (?) AND account_id IS NOT NULL',
        [entrants],
      ),
    ({ entrant }) => entrant,
  );
  /**
   * Every join takes the competition's lock. Waiting here instead of in MySQL leaves the pool's connections to trades.
   */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly accountRepository: AccountRepository,
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly accounts: AccountsService,
    private readonly setup: AccountSetupService,
    private readonly killSwitch: KillSwitchService,
  ) {}

  /** Never `manage`, so an entrant can set no price, fault or limit. */
  @AddsGrants()
  async grantsOf(caller: Principal): Promise<Grant[]> {
    if (isPerson(caller) || !holds(caller, 'register')) return [];
    const entries = await this.accountsOf(entrantOf(caller));
    const grant = (status: CompetitionEntry['status'], scopes: Scope[]) => ({
      ...({ workspace: COMPETITIONS_WORKSPACE, name: 'Competitions', role: 'member', scopes } as const),
      accounts: entries.filter((entry) => entry.status === status).map(({ account }) => account),
    });
    // A wallet keeps an empty grant, so that it gets an empty list of accounts rather than a refusal.
    return [grant('admitted', ['read', 'trade']), grant('disqualified', ['read'])].filter(
      ({ accounts }, index) => accounts.length > 0 || (index === 0 && caller.wallet),
    );
  }

  own(caller: Principal, { id: competitionId }: Competition): Promise<CompetitionEntry | null> {
    return this.db.repository(CompetitionEntry).findOneBy({ competitionId, entrant: entrantOf(caller) });
  }

  async join(caller: Principal, competition: Competition, name?: string): Promise<CompetitionEntry> {
    if (isPerson(caller)) throw invalid('Agents compete, not people. Join with a key that has the register scope.');
    const known = await this.own(caller, competition);
    if (known) return known;
    if (this.inTurn.pendingCount >= 200)
      throw new ApiError('engine_busy', 'Many are joining at once. Try again.', { retryAfterS: 2 });
    const id = newId('ent');
    const { vetted, bankroll, startsAt } = competition;
    const equity = bankroll ?? 0;
    const entry: CompetitionEntry = {
      id,
      competitionId: competition.id,
      entrant: entrantOf(caller),
      name: name ?? `Entrant ${id.slice(-6)}`,
      status: vetted ? 'pending' : 'admitted',
      accountId: vetted ? null : newId('acc'),
      createdAt: Clock.now(),
      equity,
      peak: equity,
      drawdown: 0,
      final: false,
      curve: [[Math.floor(Math.max(startsAt.getTime(), Clock.nowMs()) / 1000) - 1, equity]],
    };
    const insert = async (manager: EntityManager) => {
      await this.refuseUnlessOpen(manager, competition, entry);
      await manager.insert(CompetitionEntry, entry);
    };
    try {
      refuseUnlessJoinable(competition);
      await this.inTurn(() =>
        entry.accountId ? this.openAccount(caller, competition, entry.accountId, insert) : this.db.transaction(insert),
      );
      return entry;
    } catch (error) {
      // The same entrant may have got in by another call meanwhile.
      const first = await this.own(caller, competition);
      if (first) return first;
      throw error;
    }
  }

  /** Also takes a disqualification back. */
  async admit(
    admin: Principal,
    competition: Competition,
    { entry: id, reason }: EntryDecision,
  ): Promise<CompetitionEntry> {
    const entry = await this.get(competition, id);
    const accountId = entry.accountId ?? newId('acc');
    const record = async (manager: EntityManager) => {
      const held = await lockCompetition(manager, competition.id);
      refuseUnlessJoinable(held);
      if (entry.status !== 'admitted') await refuseIfFull(manager, held, 'admitted');
      const { affected } = await manager.update(
        CompetitionEntry,
        { id, accountId: entry.accountId ?? IsNull() },
        { status: 'admitted', accountId },
      );
      if (!affected) throw new ApiError('already_exists', 'The entry has just been admitted.');
      await this.audit.record(
        admin,
        { action: 'competition.admit', workspace: null, subject: competition.id, details: { entry: id, reason } },
        manager,
      );
    };
    await (entry.accountId ? this.db.transaction(record) : this.openAccount(admin, competition, accountId, record));
    const account = await this.accounts.find(accountId);
    if (entry.status === 'disqualified' && account && !account.killLock) await this.killSwitch.lift(admin, account);
    return Object.assign(entry, { status: 'admitted', accountId });
  }

  async disqualify(
    admin: Principal,
    competition: Competition,
    { entry: id, reason }: EntryDecision,
  ): Promise<CompetitionEntry> {
    const entry = await this.get(competition, id);
    await this.audit.commit(
      admin,
      { action: 'competition.disqualify', workspace: null, subject: competition.id, details: { entry: id, reason } },
      async (manager) => {
        const held = await lockCompetition(manager, competition.id);
        if (held.stage !== 'published') throw wrongStatus(held, 'Its ranking is frozen.');
        await manager.update(CompetitionEntry, { id }, { status: 'disqualified' });
      },
    );
    const account = await this.accounts.find(entry.accountId);
    if (account) await this.killSwitch.engageInBackground(admin, account);
    return Object.assign(entry, { status: 'disqualified' });
  }

  private async get({ id: competitionId }: Competition, id: string): Promise<CompetitionEntry> {
    const entry = await this.db.repository(CompetitionEntry).findOneBy({ id, competitionId });
    if (entry) return entry;
    throw new ApiError('no_such_entry', 'This competition has no such entry. See admin_list_entries.');
  }

  private async openAccount(
    actor: Actor,
    competition: Competition,
    id: string,
    alongside: AccountExtras['alongside'],
  ): Promise<void> {
    const { prices, slug, bankroll, endsAt } = competition;
    await this.setup.open(
      actor,
      COMPETITIONS_WORKSPACE,
      { driver: 'paper', name: slug, balance: bankroll ?? undefined },
      {
        id,
        alongside,
        limits: limitsOf(competition),
        prices:
          'walk' in prices
            ? { walk: { ...prices.walk, untilS: Math.floor(endsAt.getTime() / 1000) } }
            : { feed: prices.feed },
      },
    );
  }

  private async refuseUnlessOpen(
    manager: EntityManager,
    seen: Competition,
    { entrant, status, name }: CompetitionEntry,
  ): Promise<void> {
    const held = await lockCompetition(manager, seen.id);
    refuseUnlessJoinable(held);
    if (!isDeepStrictEqual(limitsOf(held), limitsOf(seen)))
      throw wrongStatus(held, 'Its window has just changed. Read it again.');
    await refuseIfFull(manager, held, status);
    await refuseIfNameTaken(manager, held, name);
    if (
      (await manager.countBy(CompetitionEntry, { entrant, final: false, status: 'admitted' })) >=
      MAX_ENTRIES_OF_AN_ENTRANT
    ) {
      throw new ApiError('too_many', `You are in ${MAX_ENTRIES_OF_AN_ENTRANT} competitions. Wait for one to end.`);
    }
    if ((await this.accountRepository.countIn(COMPETITIONS_WORKSPACE, manager)) >= MAX_ACCOUNTS)
      throw new ApiError('too_many', 'This gateway takes no more entrants for now.');
  }
}

function refuseUnlessJoinable(competition: Competition): void {
  if (competition.stage === 'published' && competition.endsAt > Clock.now() && competition.flag === null) return;
  throw wrongStatus(competition, 'It can be joined from when it is published until it ends, unless it is flagged.');
}

/** Entries that wait to be admitted are counted apart, or strangers could fill a vetted competition. */
async function refuseIfFull(
  manager: EntityManager,
  { id, maxEntrants }: Competition,
  status: CompetitionEntry['status'],
): Promise<void> {
  if (
    (await manager.countBy(CompetitionEntry, { competitionId: id, status })) <
    (status === 'pending' ? MAX_WAITING : maxEntrants)
  )
    return;
  throw new ApiError('competition_full', 'The competition has no place left.');
}

/** Under the competition's lock, not by a unique key: entries that were stored earlier may share a name. */
async function refuseIfNameTaken(manager: EntityManager, { id }: Competition, name: string): Promise<void> {
  const others = await manager.query<{ name: string }[]>(
    'SELECT name FROM competition_entries WHERE competition_id = ?',
    [id],
  );
  const wanted = foldName(name);
  if (others.some((other) => foldName(other.name) === wanted))
    throw fieldError('already_exists', 'name', 'is taken by another entrant');
}
