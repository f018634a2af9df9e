/** P4 and P6: when entries reached the broker. Clients and hosts share one machine, and so one clock. */
import { skewMs } from './calm.mjs';
import { firstCallMs, isExit } from './record.mjs';

/** The host looks at the clock, and the broker stamps the order a moment later. */
export const STAMP_SLACK_MS = 250;

function entriesOf({ trades, alerts, ordersLabelled }) {
  return [...trades, ...alerts]
    .filter((asked) => !isExit(asked))
    .flatMap((asked) => ordersLabelled(asked.label).map((order) => ({ asked, order })));
}

export function neverLate(account, violation) {
  const { limits, requestsLabelled } = account;
  const entries = entriesOf(account);
  for (const { asked, order } of entries) {
    // A request was taken when the gateway says so, or by the time that a client heard of it if that is sooner.
    const takenAtMs = Math.min(
      ...requestsLabelled(asked.label).map(({ createdAtMs }) => createdAtMs),
      ...asked.calls.filter(({ view }) => view).map(({ answeredAtMs }) => answeredAtMs),
    );
    const deadlineMs = asked.kind === 'open' ? asked.firedAtMs + limits.alertMs : takenAtMs + limits.entryMs;
    const lateMs = order.sentAtMs - deadlineMs;
    if (lateMs > STAMP_SLACK_MS + skewMs(account, firstCallMs(asked), order.sentAtMs))
      violation(`An entry was sent ${lateMs} ms after its deadline`, { asked, order });
  }
  return entries.length;
}

export function killSwitchHolds(account, violation) {
  const engaged = account.switches.filter(({ engagedAtMs }) => engagedAtMs !== undefined);
  const entries = entriesOf(account);
  for (const { engagedAtMs, liftedAtMs = Infinity } of engaged) {
    for (const { asked, order } of entries) {
      if (order.sentAtMs > engagedAtMs && order.sentAtMs < liftedAtMs)
        violation('An entry was sent under the kill switch', { engagedAtMs, liftedAtMs, asked, order });
    }
  }
  return engaged.length;
}
