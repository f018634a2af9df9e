import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { CredentialRepository } from '../access/credential-repository.js';
import { Revocations } from '../access/revocations.js';
import { lockAccount } from '../accounts/account-lock.js';
import type { Account } from '../accounts/account.entity.js';
import { HasWaitingExits } from '../accounts/extension-points.js';
import { AuditService } from '../audit/audit.service.js';
import type { AuditAction } from '../audit/sentences/actions.js';
import { Clock } from '../clock/clock.js';
import { fingerprintOf } from '../orders/requests/fingerprint.js';
import { Database } from '../platform/database/database.js';
import { ApiError, invalid, invalidField } from '../platform/errors.js';
import { newId } from '../platform/ids.js';
import { grantOn, tradesFreely, type Principal } from '../platform/principal.js';
import { sha256 } from '../platform/secrets.js';
import { Conditions } from './conditions.service.js';
import { fateOf, sentenceOf } from './sentences.js';
import { termsOf } from './terms.js';
import { TriggerStore } from './trigger-store.js';
import { TRIGGER_STATES, type Trigger } from './trigger.entity.js';
import type { NewTrigger, TriggerQuery } from './triggers.dto.js';
import { MAX_WAITING, isProtective, type TriggerWords } from './words.js';

/** So that a credential with limits cannot take the room that the owner needs for an exit. */
const MAX_WAITING_FOR_LIMITED = 400;
/** A trigger that joins a group this soon after it fired was meant as the other half. Later, the name is free again. */
const GROUP_CLOSED_MS = 3_600_000;

export interface WaitingTrigger {
  id: string;
  /** One plain sentence, with times in ISO. */
  summary: string;
  group: string | null;
}

@Injectable()
export class TriggersService {
  constructor(
    private readonly db: Database,
    private readonly store: TriggerStore,
    private readonly conditions: Conditions,
    private readonly revocations: Revocations,
    private readonly credentials: CredentialRepository,
    private readonly audit: AuditService,
  ) {}

  async create(caller: Principal, account: Account, { idempotency_key: key, ...words }: NewTrigger) {
    const claim = key === undefined ? null : sha256(`${caller.lastingId ?? caller.id} ${key}`);
    const known = await this.replay(account, claim, words);
    if (known) return { trigger: known, replayed: true };
    try {
      return { trigger: await this.insert(caller, account, words, claim), replayed: false };
    } catch (error) {
      // A call with the same key may have been stored meanwhile, and its answer comes before any refusal.
      const first = await this.replay(account, claim, words);
      if (first) return { trigger: first, replayed: true };
      throw error;
    }
  }

  /** One more than `limit`, which tells whether another page follows. */
  list({ id }: Account, { state, before, limit }: TriggerQuery): Promise<Trigger[]> {
    const states = TRIGGER_STATES.filter((each) => (state === 'ended' ? each !== 'waiting' : each === (state ?? each)));
    return this.store.page(id, states, before, limit + 1);
  }

  @HasWaitingExits()
  async hasWaitingExits(account: string): Promise<boolean> {
    return (await this.store.waitingOn([account])).some(({ action }) => isProtective(action));
  }

  /** By account, oldest first. An account that has none is left out. */
  async waitingOn(accounts: readonly string[]): Promise<Map<string, WaitingTrigger[]>> {
    const byAccount = new Map<string, WaitingTrigger[]>();
    for (const trigger of accounts.length > 0 ? await this.store.waitingOn(accounts) : []) {
      const listed = byAccount.get(trigger.accountId) ?? [];
      listed.push({ id: trigger.id, summary: sentenceOf(trigger), group: trigger.words.group ?? null });
      byAccount.set(trigger.accountId, listed);
    }
    return byAccount;
  }

  /** Safe to repeat. A trigger that has fired or ended otherwise is refused, so that nobody takes it for called off. */
  async cancel(caller: Principal, account: Account, id: string): Promise<Trigger> {
    const cancelled = await this.db.transaction(async (manager) => {
      await lockAccount(manager, account.id);
      const trigger = await this.store.find(id, manager);
      if (trigger?.accountId !== account.id)
        throw new ApiError('no_such_trigger', 'This account has no such trigger. See list_triggers.');
      if (trigger.state === 'cancelled') return trigger;
      if (trigger.state !== 'waiting') throw new ApiError('wrong_status', `It is too late. ${fateOf(trigger) ?? ''}`);
      if (trigger.makerId !== caller.id && trigger.action !== 'open' && !tradesFreely(grantOn(caller, account))) {
        throw new ApiError(
          'unbounded_required',
          "A credential that has a budget or is limited to some accounts may not cancel someone else's exit or " +
            'notice. Ask a person to do it in the dashboard.',
        );
      }
      const changes = { state: 'cancelled', reason: 'by_request', dueAt: null, endedAt: Clock.now() } as const;
      await this.store.stopWaiting([id], changes, manager);
      await this.record(caller, 'trigger.cancel', trigger, manager);
      return Object.assign(trigger, changes);
    });
    this.store.announce(account.id);
    return cancelled;
  }

  private async replay({ id }: Account, claim: string | null, words: TriggerWords): Promise<Trigger | undefined> {
    const first = claim === null ? undefined : await this.store.findByClaim(id, claim);
    if (!first || fingerprintOf('trigger', first.words) === fingerprintOf('trigger', words)) return first;
    const message = `This idempotency key made another trigger, ${first.id}. No second one was made. Use a new key.`;
    throw new ApiError('key_reused', message, { fields: { trigger: first.id } });
  }

  /** A trigger ends with its key, so this one could never fire. */
  private async refuseAfterExpiry({ id }: Principal, firesAt: Date): Promise<void> {
    const expiry = await this.credentials.expiryOf(id);
    if (expiry && expiry <= firesAt)
      throw invalidField('when.at', `must be before this key expires, at ${expiry.toISOString()}`);
  }

  private async insert(caller: Principal, account: Account, words: TriggerWords, claim: string | null) {
    const terms = termsOf(words, Clock.nowMs());
    const [standing] = await this.revocations.standings([{ id: caller.id, workspace: account.workspaceId }]);
    // Its rights could not be read when it fires.
    if (!standing?.grant) throw invalid("A competition's account takes no triggers.");
    if (terms.firesAt) await this.refuseAfterExpiry(caller, terms.firesAt);
    const trigger: Trigger = {
      id: newId('trg'),
      workspaceId: account.workspaceId,
      accountId: account.id,
      makerKind: caller.kind,
      makerId: caller.id,
      claim,
      words,
      groupKey: words.group === undefined ? null : sha256(words.group.toLowerCase()),
      ...(await this.conditions.check(account, words)),
      action: words.then.action,
      ...terms,
      state: 'waiting',
      reason: null,
      metAt: null,
      metValue: null,
      instructionId: null,
      outcome: null,
      // Its condition is known not to have held as late as this.
      createdAt: Clock.now(),
      dueAt: terms.firesAt ?? terms.expiresAt,
      endedAt: null,
    };
    await this.db.transaction(async (manager) => {
      await this.admit(caller, await lockAccount(manager, account.id), trigger, manager);
      await this.store.insert(trigger, manager);
      await this.record(caller, 'trigger.create', trigger, manager);
    });
    this.store.announce(account.id);
    return trigger;
  }

  private async admit(caller: Principal, held: Account, trigger: Trigger, manager: EntityManager): Promise<void> {
    if (trigger.action === 'open' && held.killSince)
      throw new ApiError(
        'kill_switch_engaged',
        'The kill switch is engaged, so no trigger may be set to open a trade.',
      );
    const most = tradesFreely(grantOn(caller, held)) ? MAX_WAITING : MAX_WAITING_FOR_LIMITED;
    if ((await this.store.countWaiting(held.id, manager)) >= most)
      throw new ApiError('too_many', `At most ${most} triggers can wait on an account. Cancel one first.`);

    const since = new Date(Clock.nowMs() - GROUP_CLOSED_MS);
    const first = trigger.groupKey === null ? undefined : await this.store.metInGroup(trigger, since, manager);
    if (!first) return;
    throw new ApiError(
      'group_fired',
      `Another trigger of this group has come first, so this one was not made. ${sentenceOf(first)} ` +
        `${fateOf(first) ?? ''} For a new plan, use another name, or this one after an hour.`,
      { fields: { trigger: first.id } },
    );
  }

  private record(caller: Principal, action: AuditAction, trigger: Trigger, manager: EntityManager): Promise<void> {
    const { id, workspaceId: workspace, accountId: subject } = trigger;
    const details = { trigger: id, summary: sentenceOf(trigger) };
    return this.audit.record(caller, { action, workspace, subject, details }, manager);
  }
}
