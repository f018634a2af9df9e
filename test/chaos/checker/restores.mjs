/** What docs/operator/backups.md lets a restore forget. P1, P6, P8 and P9 are judged with nothing left out. */
import { firstCallMs, SUCCEEDED } from './record.mjs';

const WAS_SENT = [...SUCCEEDED, 'rejected'];

/** The account's record without the alerts, instructions and triggers that were under way between a backup and its restore. */
export function asRestored(account) {
  const { restores = [], requestsWithId, loggedUnder, readingsLabelled } = account;
  if (restores.length === 0) return account;
  const overlaps = (fromMs, toMs) => restores.some((restore) => fromMs <= restore.toMs && toMs >= restore.fromMs);
  const isKept = ({ calls, closeAtMs = 0, atMs = 0, key, label }) => {
    const outcomes = [
      ...loggedUnder(key).map(({ delivery }) => delivery),
      ...readingsLabelled(label).map(({ outcome }) => outcome),
    ];
    const fromMs = firstCallMs({ calls });
    const toMs = Math.max(closeAtMs, atMs, ...calls.map(({ answeredAtMs }) => answeredAtMs));
    return !overlaps(fromMs, toMs) && !outcomes.some((outcome) => outcome?.reason === 'restored');
  };
  // A request that was sent must be back. One that was not is forgotten, and its key is free.
  const isForgotten = ({ view, calledAtMs, answeredAtMs }) =>
    view &&
    !WAS_SENT.includes(view.state) &&
    overlaps(calledAtMs, answeredAtMs) &&
    requestsWithId(view.id).length === 0;
  const unanswered = ({ door, calledAtMs, answeredAtMs }) => ({ door, calledAtMs, answeredAtMs, status: 0 });
  return {
    ...account,
    trades: account.trades.map((trade) => ({
      ...trade,
      calls: trade.calls.map((call) => (isForgotten(call) ? unanswered(call) : call)),
    })),
    alerts: account.alerts.filter(isKept),
    instructions: account.instructions.filter(isKept),
    triggers: account.triggers.filter(isKept),
  };
}
