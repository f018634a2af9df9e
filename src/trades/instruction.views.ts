/** An instruction and its deliveries as callers see them. Pure. */
import type { Delivery } from '../execution/deliveries/delivery.entity.js';
import type { Opened } from '../execution/deliveries/progress.js';
import { exitRulesView } from '../execution/exit-plans/exit-rules.view.js';
import { Answer } from '../platform/api/answer.js';
import { wireTicket } from '../platform/api/fields.js';
import { describeLadder, hasRules } from '../trading/exit-rules.js';
import { sum } from '../trading/grid.js';
import { codeOfBreach, cureFor } from '../wording/cures.js';
import type { AccountOutcome, InstructionView, OpenedView } from './instruction.dto.js';
import type { Proposal, StoredInstruction, Withdrawal } from './instruction.entities.js';
import { describeOutcomes, overallState } from './outcomes.js';

const WITHDRAWN: Record<Withdrawal, string> = {
  declined: 'A person declined it.',
  not_approved: 'Nobody approved it in time.',
  kill_switch_engaged: 'The kill switch of one of its accounts was engaged while it waited for approval.',
  credential_revoked: 'The key or app that asked for it lost the right to trade while it waited for approval.',
};

/** The cures of other reasons are a hook's settings and pages. */
// prettier-ignore
const REASONS_WITH_A_CURE = [
  'kill_switch_engaged', 'limit_exceeded', 'unknown_symbol', 'ambiguous_symbol', 'symbol_shared', 'restored',
  'account_not_connected', 'no_price', 'no_margin', 'market_closed', 'rejected', 'not_sent', 'not_executed',
  'partial_fill', 'unresolved', 'stops_not_set',
];

const STATUSES: Record<InstructionView['state'], number> = {
  done: 200,
  nothing_to_do: 200,
  awaiting_approval: 202,
  running: 202,
  partial: 207,
  // Never 503, which clients take as a reason to try again: the same key would only get the same answer.
  not_done: 422,
  unknown: 409,
};

export interface ViewFacts {
  deliveries: readonly Delivery[];
  /** Of its accounts, by id. */
  names: ReadonlyMap<string, string>;
  approvalUrl: string;
  withTrace: boolean;
}

export function instructionView(stored: StoredInstruction, facts: ViewFacts): InstructionView {
  const { id, stage, maker, dry, approveBy, createdAt } = stored;
  const accounts = stored.accounts.map((account) => {
    const delivery = facts.deliveries.find(({ accountId }) => accountId === account);
    const proposal = stored.proposals.find((each) => each.account === account);
    const outcome = delivery ? ofDelivery(delivery, facts.withTrace) : ofProposal(stage, proposal);
    return { account, name: facts.names.get(account) ?? null, ...outcome };
  });
  const state = overallState(accounts);
  const isWithdrawn = stage !== 'awaiting' && stage !== 'submitted';
  const endsMs = facts.deliveries.map(({ finishedAt }) => finishedAt?.getTime() ?? 0);
  const isOver = state !== 'running' && state !== 'awaiting_approval';
  const needsApproval = facts.deliveries.some(({ progress }) => progress.needsApproval);
  const message = isWithdrawn
    ? `Nothing was sent. ${WITHDRAWN[stage]}`
    : [describeOutcomes(accounts, dry), ...describeLadders(facts)].join(' ');
  return {
    instruction: id,
    state,
    message: needsApproval ? `${message} A person would have to approve it first.` : message,
    ...(state === 'not_done' && { error: state }),
    ...(state === 'unknown' && { error: 'restored' }),
    ...(stage === 'awaiting' && { approval_url: facts.approvalUrl, approve_by: approveBy?.toISOString() }),
    ...(dry && { test: true }),
    ...(needsApproval && { needs_approval: true }),
    accounts,
    workspace: stored.workspaceId,
    action: stored.instruction.action,
    words: { ...stored.words },
    note: stored.note,
    source: maker.source,
    actor: { kind: maker.kind, id: maker.id },
    ...(stored.triggerId && { trigger: stored.triggerId }),
    created_at: createdAt.toISOString(),
    finished_at: isOver ? new Date(Math.max((stored.endedAt ?? createdAt).getTime(), ...endsMs)).toISOString() : null,
  };
}

/** The answer to the call that gave it, whose status follows its state. */
export function instructionAnswer(view: InstructionView, replayed: boolean): Answer<InstructionView> {
  if (!replayed) return new Answer(STATUSES[view.state], view);
  const message = `Nothing new was sent: this key was first used at ${view.created_at}. That call: ${view.message}`;
  return new Answer(STATUSES[view.state], { ...view, message, replayed });
}

/** What each account's ladder really closes, since few lots cannot be split as asked. Accounts that agree are said once. */
function describeLadders({ deliveries, names }: ViewFacts): string[] {
  const accountsBy = new Map<string, string[]>();
  for (const { accountId, job, progress, state } of deliveries) {
    const { opened } = progress;
    if (!opened?.ladder || !(job.dry ? state === 'done' : progress.acted)) continue;
    const lots = sum([opened.lots, opened.ladder.otherLots]);
    const words = lots > 0 && describeLadder({ rungs: opened.rules.ladder?.rungs, tp: opened.tp }, lots, opened.ladder);
    if (words) accountsBy.set(words, [...(accountsBy.get(words) ?? []), names.get(accountId) ?? accountId]);
  }
  return [...accountsBy].map(([words, on]) => (on.length === deliveries.length ? words : `${on.join(', ')}: ${words}`));
}

type Outcome = Omit<AccountOutcome, 'account' | 'name'>;

function ofDelivery(delivery: Delivery, withTrace: boolean): Outcome {
  const { accountId: account, job, state, reason, message, progress, trace } = delivery;
  const { opened, requests } = progress;
  const symbol = 'symbol' in job.instruction ? job.instruction.symbol : undefined;
  const hasCure = reason !== null && REASONS_WITH_A_CURE.includes(reason);
  const code = reason === 'limit_exceeded' ? codeOfBreach(message ?? '', job.owner.kind) : reason;
  const cure = hasCure && cureFor(code, { account, symbol, request: requests.at(-1) });
  return {
    state,
    reason,
    message,
    ...(cure && { cure }),
    // What was only planned is not shown as a trade, except by a test, whose point that is.
    trade: opened && (job.dry ?? progress.acted) ? openedView(opened) : null,
    requests,
    ...(withTrace && { trace: trace.map(({ text }) => text) }),
  };
}

function ofProposal(stage: StoredInstruction['stage'], proposal: Proposal | undefined): Outcome {
  const nothing = { trade: null, requests: [] };
  if (proposal?.refusal) return { state: 'refused', ...proposal.refusal, ...nothing };
  if (stage === 'submitted') return { state: 'unknown', reason: null, message: 'Its record is gone.', ...nothing };
  if (stage !== 'awaiting') return { state: 'refused', reason: stage, message: WITHDRAWN[stage], ...nothing };
  const trade = proposal?.opened ? openedView(proposal.opened) : null;
  return { state: 'awaiting_approval', reason: null, message: null, trade, requests: [] };
}

function openedView(opened: Opened): OpenedView {
  const { symbol, type, lots, netsOff = 0, price, order, position, loss, currency, sizing } = opened;
  // An order that only reduces a netted position leaves that position's levels and plan as they are.
  const { sl, tp, rules } = lots > netsOff ? opened : { sl: 0, tp: 0, rules: {} };
  return {
    symbol,
    type,
    lots,
    ...(netsOff > 0 && { closes_lots: Math.min(lots, netsOff) }),
    price,
    order: order ? wireTicket(order) : null,
    position: position ? wireTicket(position) : null,
    sl: sl || null,
    tp: tp || null,
    loss_at_stop: loss ?? null,
    currency,
    sizing,
    plan: hasRules(rules) ? exitRulesView(rules) : null,
  };
}
