/** The time in which no fault excuses a wait. */

/** After a fault has healed, leases run out and links are dialled again. */
export const RECOVERY_MS = 5000;

const merged = new WeakMap();

/** The disturbances with their recovery, in order and without overlaps. */
function upsetSpans(disturbances) {
  if (merged.has(disturbances)) return merged.get(disturbances);
  const spans = [];
  for (const { fromMs, toMs } of disturbances.toSorted((a, b) => a.fromMs - b.fromMs)) {
    const last = spans.at(-1);
    if (last && fromMs <= last.toMs) last.toMs = Math.max(last.toMs, toMs + RECOVERY_MS);
    else spans.push({ fromMs, toMs: toMs + RECOVERY_MS });
  }
  merged.set(disturbances, spans);
  return spans;
}

/** The time between two moments in which no fault was at work. */
export function calmMs(fromMs, toMs, disturbances) {
  let calm = Math.max(0, toMs - fromMs);
  for (const span of upsetSpans(disturbances)) {
    if (span.fromMs >= toMs) break;
    calm -= Math.max(0, Math.min(span.toMs, toMs) - Math.max(span.fromMs, fromMs));
  }
  return calm;
}

/** Whether no fault would have excused a wait that began then. Only such cases count as judged. */
export const isCalmAt = (atMs, { disturbances }) => calmMs(atMs, atMs + 1, disturbances) > 0;

/** How far a gateway's clock was off between two moments. The docs ask for gateways' clocks to agree, so this is allowed for. */
export function skewMs({ clockSteps = [] }, fromMs, toMs) {
  const steps = clockSteps.filter((step) => step.fromMs <= toMs && step.toMs >= fromMs);
  return steps.reduce((total, { stepMs }) => total + Math.abs(stepMs), 0);
}
