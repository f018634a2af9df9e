/** Which positions a call chooses, and what is wrong with changing them as it asks. Pure. */
import type Big from 'big.js';
import { MAX_POSITION_PLANS, type FollowedPlan } from '../../execution/exit-plans/attachment.js';
import { exitRulesOf } from '../../execution/planning/entry-plan.js';
import { loosensPlan } from '../../execution/planning/plan-change.js';
import { findPosition } from '../../orders/intents.js';
import { ApiError, invalidField } from '../../platform/errors.js';
import type { Position } from '../../trading/records.js';
import { withoutR } from '../../trading/risk-multiples.js';
import { tightensStop, widensStop } from '../../trading/stops.js';
import { plainName } from '../../trading/vocabulary.js';
import type { ProtectionChange } from '../words/to-instruction.js';
import { MAX_MANAGED, type ManagePositions } from './manage.dto.js';

/** Throws for a ticket that is not open. */
export function chooseBy({ positions: tickets, side }: ManagePositions, open: Position[]): Position[] {
  const named = tickets ? [...new Set(tickets)].map((ticket) => findPosition(open, ticket)) : open;
  return named.filter(({ type }) => (side ?? type) === type);
}

export function refuseSelection(change: ProtectionChange, chosen: readonly Position[]): ApiError | undefined {
  if (chosen.length > MAX_MANAGED) {
    const problem = `This chooses ${chosen.length} positions, and one call can change ${MAX_MANAGED}.`;
    return new ApiError('too_many', `${problem} Nothing was changed. Choose by symbol, side or ticket.`);
  }
  const [first] = chosen;
  const other = chosen.find(({ symbol, type }) => symbol !== first?.symbol || type !== first.type);
  const field = (['sl', 'tp'] as const).find((name) =>
    [change[name]].flat().some((level) => typeof level === 'object' && level.unit === 'price'),
  );
  if (!first || !other || !field) return undefined;
  const both = [first, other].map(({ type, symbol }) => `a ${type} of ${plainName(symbol)}`).join(' and ');
  return invalidField(field, `is a price, which cannot fit both ${both}. Choose one symbol and side`);
}

/** `attached` is how many of the account's positions have been given a plan so far. */
export function refuseMorePlans(attached: number, added: number): ApiError | undefined {
  if (added === 0 || attached + added <= MAX_POSITION_PLANS) return undefined;
  const limit = `At most ${MAX_POSITION_PLANS} positions of an account can be given a plan after they have opened`;
  return new ApiError('too_many', `${limit}, and ${attached} have one. Nothing was changed.`);
}

export function setsRules({ tp, trailing, breakEven, closeAtMs }: ProtectionChange): boolean {
  return Array.isArray(tp) || [trailing, breakEven, closeAtMs].some((rule) => rule !== undefined && rule !== 'clear');
}

export interface Protected {
  position: Position;
  plan: FollowedPlan | undefined;
  /** The price that the change gives its stop loss, if it names one. */
  sl: number | undefined;
  /** One R, where the change is stated in R and it is known. */
  risk: Big | undefined;
}

/** Whether the change protects some position better and none worse, which makes it an exit. */
export function onlyTightens(change: ProtectionChange, chosen: readonly Protected[]): boolean {
  const effects = chosen.map((each) => effectOn(each, change));
  return effects.includes('tightens') && !effects.includes('loosens');
}

function effectOn({ position, plan, sl, risk }: Protected, { trailing, breakEven, closeAtMs }: ProtectionChange) {
  const stated = withoutR({ trailing, breakEven, closeAtMs }, risk);
  if (!stated) return 'neither';
  const [held, asked] = [plan?.rules ?? {}, exitRulesOf(stated, {}, '')];
  if (widensStop(position, sl) || loosensPlan(held, asked)) return 'loosens';
  // What is asked is the tighter of the two if going back from it would loosen.
  const back = { trailing: null, breakEven: null, closeAtMs: null, ...held };
  return tightensStop(position, sl) || loosensPlan(asked, back) ? 'tightens' : 'neither';
}
