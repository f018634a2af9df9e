/**
 * The statements that mark a request as being sent. They are the one place where `orders` touches the `accounts` table:
 * the kill switch and the limits have to be checked in the same statement, or either could change in between.
 */
import { Account } from '../../accounts/account.entity.js';
import type { Database } from '../../platform/database/database.js';
import type { InFlightExposure } from '../../trading/limits.js';
import { needsInspection } from './needs-inspection.js';
import { StoredRequest } from './request.entity.js';

/** An entry goes out only if the kill switch has stayed off since it was stored, and no restore holds the account. */
const ALLOWS_ENTRY = 'a.kill_epoch = trade_requests.epoch AND a.kill_since IS NULL AND a.held_since IS NULL';
const WITHOUT_LIMITS = 'NOT a.guarded';

const ofAccount = (condition: string) =>
  `EXISTS (SELECT 1 FROM accounts a WHERE a.id = trade_requests.account_id AND ${condition})`;

/** Proof that the limits were checked. The hand-over fails if the account's `guardTurn` has moved on since. */
export interface RiskClearance {
  guardTurn: number;
  /** What the account has in flight once this request is out. */
  inFlight: InFlightExposure | null;
}

export type HandOverObstacle = 'entries_held' | 'kill_switch_engaged' | 'limits';

/** What must hold of the account for a request to be handed over without a clearance. */
export function handOverCondition(request: StoredRequest): string | undefined {
  const all = [request.exposure === 'entry' && ALLOWS_ENTRY, needsInspection(request) && WITHOUT_LIMITS].filter(
    Boolean,
  );
  return all.length > 0 ? ofAccount(all.join(' AND ')) : undefined;
}

/** Uses the clearance up, so that two entries can never both go out on one check of the account. */
export function handOverWithClearance(
  db: Database,
  { id, stage, accountId, exposure, epoch }: StoredRequest,
  changes: Partial<StoredRequest>,
  { guardTurn, inFlight }: RiskClearance,
): Promise<boolean> {
  const requests = db.table(StoredRequest);
  const allows = exposure === 'entry' && { killEpoch: epoch, killSince: null, heldSince: null };
  return requests.compareAndSet(
    requests.writeOf(changes, { id, stage }),
    db.table(Account).writeOf({ guardTurn: guardTurn + 1, inFlight }, { id: accountId, guardTurn, ...allows }),
  );
}

export async function findHandOverObstacle(
  db: Database,
  { id, exposure }: StoredRequest,
): Promise<HandOverObstacle | undefined> {
  const [found] = await db.query<{ heldSince: Date | null; allows: unknown }>(
    `SELECT (SELECT held_since FROM accounts WHERE accounts.id = account_id) AS heldSince, ${ofAccount(ALLOWS_ENTRY)} AS allows
     FROM trade_requests WHERE id = ? AND stage = 'queued'`,
    [id],
  );
  if (!found) return undefined;
  if (exposure !== 'entry' || Number(found.allows)) return 'limits';
  return found.heldSince ? 'entries_held' : 'kill_switch_engaged';
}
