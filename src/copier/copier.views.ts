/** A copier as it is answered. */
import { z } from 'zod';
import type { Account } from '../accounts/account.entity.js';
import { SIZING_MODES } from '../execution/instructions/copy.js';
import { PriceMoveView } from '../execution/instructions/price-move.dto.js';
import { IsoTime, WireTicket, wireTicket } from '../platform/api/fields.js';
import type { CopierWithFollowers } from './copier-store.js';
import { COPIER_STATES, type CopierState, type Follower } from './copier.entity.js';
import { askToConfirm, OBJECTION_SENTENCES, unconfirmed } from './may-open.js';
import { OBJECTIONS, ORIGINS } from './terms.js';

export const FollowerView = z
  .object({
    account: z.string(),
    name: z.string().describe("The account's."),
    status: z
      .enum([...COPIER_STATES, 'unconfirmed'])
      .describe(
        'Only an `active` one opens, and all close. `unconfirmed`: it waits for a person. `ending`: it was taken ' +
          'off, and goes when its copies have closed.',
      ),
    sizing: z.object({ mode: z.enum(SIZING_MODES), multiplier: z.number() }),
    reverse: z.boolean(),
    copy_levels: z.boolean(),
    max_lots: z.number(),
    paused: z.boolean(),
    to_confirm: z
      .array(z.object({ reason: z.enum(OBJECTIONS), message: z.string() }))
      .describe('What a person must confirm before it opens anything.'),
    warnings: z.array(z.string()).describe('What keeps it from copying.'),
  })
  .meta({ id: 'Follower' });
export type FollowerView = z.infer<typeof FollowerView>;

export const CopierView = z
  .object({
    id: z.string(),
    workspace: z.string(),
    name: z.string(),
    status: z
      .enum([...COPIER_STATES, 'suspended'])
      .describe(
        'Only an `active` one opens, and all close. `suspended`: only a person may resume it. `ending`: it was ' +
          'deleted, and goes when its copies have closed.',
      ),
    suspension: z.string().nullable().describe('Why it is suspended.'),
    leader: z.string(),
    leader_name: z.string(),
    filters: z
      .object({
        symbols: z.array(z.string()),
        exclude_symbols: z.array(z.string()),
        side: z.enum(['buy', 'sell']),
        magics: z.array(WireTicket),
        sources: z.array(z.enum(ORIGINS)),
      })
      .partial(),
    max_age_s: z.int(),
    max_move: PriceMoveView.nullable(),
    followers: z.array(FollowerView),
    warnings: z.array(z.string()).describe('What keeps it from copying.'),
    created_at: IsoTime,
  })
  .meta({ id: 'Copier' });
export type CopierView = z.infer<typeof CopierView>;

export const DeletedCopier = z.object({
  id: z.string(),
  status: z.enum(['ending', 'deleted']).describe('`ending`: it stays in the list until its copies have closed.'),
});

/** An account of a copier, with what its terminal says now. */
export interface Member extends Pick<Account, 'name' | 'driver' | 'limits'> {
  isConnected: boolean;
  isReadOnly: boolean;
}

const REMOVED: Member = {
  name: 'A removed account',
  driver: 'paper',
  limits: null,
  isConnected: false,
  isReadOnly: false,
};

export function copierView(copier: CopierWithFollowers, members: ReadonlyMap<string, Member>): CopierView {
  const { id, name, state, suspension, rules } = copier;
  const { symbols, excludeSymbols, side, magics, sources } = rules.filters;
  const leader = members.get(copier.leaderId) ?? REMOVED;
  const warnings = [
    !leader.isConnected && "The leader's terminal is not connected, so no copy is opened or closed until it is.",
    state !== 'ending' && copier.followers.every((each) => each.state === 'ending') && 'It has no follower.',
  ];
  return {
    id,
    workspace: copier.workspaceId,
    name,
    status: suspension && state !== 'ending' ? 'suspended' : state,
    suspension,
    leader: copier.leaderId,
    leader_name: leader.name,
    filters: { symbols, exclude_symbols: excludeSymbols, side, magics: magics?.map(wireTicket), sources },
    max_age_s: rules.maxAgeS,
    max_move: rules.maxMove,
    followers: copier.followers.map((each) =>
      followerView(each, members.get(each.accountId) ?? REMOVED, leader, state),
    ),
    warnings: warnings.filter((warning) => warning !== false),
    created_at: copier.createdAt.toISOString(),
  };
}

function followerView(follower: Follower, member: Member, leader: Member, copierState: CopierState): FollowerView {
  const { state, terms } = follower;
  const objections = [state, copierState].includes('ending') ? [] : unconfirmed(follower, { leader, follower: member });
  const warnings = [
    objections.length > 0 && askToConfirm(objections),
    !member.isConnected && 'Its terminal is not connected. Until it is, it misses entries and its exits wait.',
    member.isReadOnly && 'It can be read but not traded, as with an investor password.',
  ];
  return {
    account: follower.accountId,
    name: member.name,
    status: state === 'active' && objections.length > 0 ? 'unconfirmed' : state,
    sizing: terms.sizing,
    reverse: terms.reverse,
    copy_levels: terms.copyLevels,
    max_lots: terms.maxLots,
    paused: state === 'paused',
    to_confirm: objections.map((reason) => ({ reason, message: OBJECTION_SENTENCES[reason] })),
    warnings: warnings.filter((warning) => warning !== false),
  };
}
