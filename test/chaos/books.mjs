/** Reads a paper account's books by their documented format, with none of the broker's own code. */
import { readFileSync } from 'node:fs';
import { NEW_YORK_CLOSE, toUtcMs, zoneOffsetS } from '../../dist/trading/broker-time.js';
import { difference } from '../../dist/trading/grid.js';
import { NO_TICKET } from '../../dist/trading/records.js';
import { stripTag } from '../../dist/trading/tag.js';

const DELAYING = ['slow', 'late_fill'];

/** See checker/record.mjs for the result. */
export function readBooks(path) {
  const clock = { zone: NEW_YORK_CLOSE, offsetS: zoneOffsetS(NEW_YORK_CLOSE, Date.now()) };
  const [orders, positions, opening, delayedSendsMs] = [new Map(), new Map(), new Set(), new Map()];
  let [sends, faults, jobs] = [0, [], []];

  const [header, ...lines] = readFileSync(path, 'utf8').split('\n').slice(0, -1);
  const rises = [];
  const working = new Map();
  let lots = 0;
  for (const line of lines) {
    // Taken before the line, which uses the fault up.
    const delayMs = faults.find(({ kind }) => DELAYING.includes(kind))?.ms;
    for (const [kind, value] of JSON.parse(line)) {
      // An order that names a position closes it, and adds nothing while the broker works on it.
      if (kind === 'order' && value.position_id === NO_TICKET) working.set(value.ticket, value);
      if (kind === 'order_done') working.delete(value.ticket);
      if (kind === 'order' || kind === 'order_done') orders.set(value.ticket, value);
      else if (kind === 'position') positions.set(value.ticket, value);
      else if (kind === 'position_closed') positions.delete(value);
      else if (kind === 'deal' && value.entry.startsWith('in')) opening.add(value.order);
      else if (kind === 'faults') faults = value;
      else if (kind === 'sends') {
        if (value > sends + 1) throw new Error(`${path} was compacted, and has lost the times of delayed sends.`);
        sends = value;
      } else if (kind === 'jobs') {
        // An order that the broker sat on is stamped when it executes, which is not when it was sent.
        const isNew = (job) =>
          job.kind === 'execute' && !jobs.some((old) => old.request?.comment === job.request.comment);
        for (const job of value.filter(isNew)) delayedSendsMs.set(job.request.comment, job.dueUtcMs - delayMs);
        jobs = value;
      }
    }
    const before = lots;
    lots = lotsAtStake([...positions.values(), ...working.values()], header.includes('"netting"'));
    if (lots > before) rises.push({ lots, sends });
  }

  return {
    sends,
    rises,
    orders: [...orders.values()].map((order) => ({
      ticket: Number(order.ticket),
      label: stripTag(order.comment),
      state: order.state,
      sentAtMs: delayedSendsMs.get(order.comment) ?? toUtcMs(order.time_setup_msc, clock),
      filledLots: difference(order.volume_initial, order.volume_current),
      opens: opening.has(order.ticket),
    })),
    positions: [...positions.values()].map(({ ticket, symbol, comment }) => ({ ticket, symbol, comment })),
  };
}

/** On a netting account, a symbol's two sides cannot be open together. */
function lotsAtStake(held, netting) {
  const hundredths = {};
  for (const { symbol, type, volume, volume_current } of held) {
    (hundredths[symbol] ??= [0, 0])[Number(type.startsWith('buy'))] += Math.round((volume ?? volume_current) * 100);
  }
  return (
    Object.values(hundredths).reduce(
      (total, [sold, bought]) => total + (netting ? Math.max(sold, bought) : sold + bought),
      0,
    ) / 100
  );
}
