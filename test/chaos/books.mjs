/** Reads a paper account's books by their documented format, with none of the broker's own code. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { NEW_YORK_CLOSE, toUtcMs, zoneOffsetS } from '../../dist/trading/broker-time.js';
import { difference } from '../../dist/trading/grid.js';
import { NO_TICKET } from '../../dist/trading/records.js';
import { sourceOf, stripTag } from '../../dist/trading/tag.js';
import { lotsAtStake, moneyAtStake } from './at-stake.mjs';
import { replacedFolderOf } from './replaced-books.mjs';

const DELAYING = ['slow', 'late_fill'];

/** The last line of the state with which a rewritten file begins. */
const END_OF_SNAPSHOT = '[["lags",';
/** A fill this much later than its send has outlasted every wait of a run's gateways. */
const OVERDUE_MS = 5000;

export const booksOf = ({ id, host }) => readBooks(join(host.booksPath, `${id}.jsonl`));

/** The header, and every change since the account was made. See replaced-books.mjs. */
function linesOf(path) {
  const folder = replacedFolderOf(path);
  const countReplaced = () => (existsSync(folder) ? readdirSync(folder).length : 0);
  const replaced = Array.from({ length: countReplaced() }, (_, nth) => join(folder, String(nth)));
  // A kill between the two steps of replacing a file leaves it with two names.
  const files = new Map([...replaced, path].map((file) => [statSync(file).ino, file]));
  const all = [...files.values()].flatMap((file, nth) => {
    const lines = readFileSync(file, 'utf8').split('\n').slice(0, -1);
    return nth === 0 ? lines : lines.slice(lines.findIndex((line) => line.startsWith(END_OF_SNAPSHOT)) + 1);
  });
  return countReplaced() === replaced.length ? all : linesOf(path);
}

/** See checker/record.mjs for the result. */
export function readBooks(path) {
  const clock = { zone: NEW_YORK_CLOSE, offsetS: zoneOffsetS(NEW_YORK_CLOSE, Date.now()) };
  const [orders, positions, opening, delayedSendsMs] = [new Map(), new Map(), new Set(), new Map()];
  let [sends, faults, jobs] = [0, [], []];

  const [header, ...lines] = linesOf(path);
  const [commentsSent, overdue, overdueLots] = [new Map(), new Set(), new Map()];
  const commentOf = (order, comment) => commentsSent.get(order) ?? comment;
  const [rises, risks, working] = [[], [], new Map()];
  const spells = new Spells((msc) => toUtcMs(msc, clock));
  const [deals, levelsMoved] = [[], new Set()];
  let [lots, balance] = [0, 0];
  for (const line of lines) {
    // Taken before the line, which uses the fault up.
    const delayMs = faults.find(({ kind }) => DELAYING.includes(kind))?.ms;
    for (const [kind, value] of JSON.parse(line)) {
      spells.note(kind, value);
      if (kind === 'comment_sent') commentsSent.set(value.order, value.comment);
      if (kind === 'deal' && overdue.has(commentOf(value.order, value.comment)))
        overdueLots.set(value.position_id, (overdueLots.get(value.position_id) ?? 0) + value.volume);
      if (kind === 'deal') balance += value.profit + value.commission + value.swap;
      if (kind === 'deal' && value.symbol) deals.push(value);
      if (kind === 'position' && movesLevels(positions.get(value.ticket), value)) levelsMoved.add(value.identifier);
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
        for (const { request, dueUtcMs } of value.filter(isNew)) {
          delayedSendsMs.set(request.comment, dueUtcMs - delayMs);
          if (delayMs >= OVERDUE_MS) overdue.add(request.comment);
        }
        jobs = value;
      }
    }
    const before = lots;
    const held = [...positions.values(), ...working.values()];
    lots = lotsAtStake(held, header.includes('"netting"'));
    // A reversal gives a position a new ticket, and keeps its identifier.
    const open = new Set([...positions.values()].map(({ identifier }) => identifier));
    for (const identifier of overdueLots.keys()) if (!open.has(identifier)) overdueLots.delete(identifier);
    const overdueLotsOf = ({ ticket, identifier, comment, volume_current }) =>
      identifier ? (overdueLots.get(identifier) ?? 0) : overdue.has(commentOf(ticket, comment)) ? volume_current : 0;
    const late = held.reduce((total, each) => total + overdueLotsOf(each), 0);
    if (lots > before) rises.push({ lots, sends, overdueLots: late });
    // A market order that the broker is working on may only reduce, and then carries no stop.
    const { ofOne, ofAll } = moneyAtStake(
      held.filter((each) => (!each.state || each.type.includes('_')) && overdueLotsOf(each) === 0),
    );
    const risk = { ofOne, ofAll, worstBalance: Math.round((balance - ofAll) * 100) / 100, sends };
    if (ofOne !== risks.at(-1)?.ofOne || risk.worstBalance !== risks.at(-1)?.worstBalance) risks.push(risk);
  }

  const sentAtMs = (order) =>
    delayedSendsMs.get(commentOf(order.ticket, order.comment)) ?? toUtcMs(order.time_setup_msc, clock);
  return {
    sends,
    delayed: jobs.map(({ request }) => request?.comment),
    rises,
    risks: risks.filter(({ sends: after }) => after > 0),
    spells: spells.all,
    // The broker makes orders of its own, as when a stop is hit.
    orders: [...orders.values()]
      .filter(({ reason }) => reason === 'expert')
      .map((order) => ({
        ticket: Number(order.ticket),
        position: Number(order.position_id),
        type: order.type,
        comment: commentOf(order.ticket, order.comment),
        label: stripTag(commentOf(order.ticket, order.comment)),
        isRewritten: commentsSent.has(order.ticket),
        isOverdue: overdue.has(commentOf(order.ticket, order.comment)),
        state: order.state,
        sentAtMs: sentAtMs(order),
        filledLots: difference(order.volume_initial, order.volume_current),
        opens: opening.has(order.ticket),
      })),
    positions: [...positions.values()].map(({ ticket, symbol, comment }) => ({ ticket, symbol, comment })),
    deals: deals.map((deal) => ({
      order: Number(deal.order),
      position: Number(deal.position_id),
      symbol: deal.symbol,
      side: deal.type,
      lots: deal.volume,
      atMs: toUtcMs(deal.time_msc, clock),
      sentAtMs: sentAtMs(orders.get(deal.order)),
      reason: deal.entry === 'out_by' ? 'close_by' : deal.reason,
      opens: deal.entry.startsWith('in'),
      label: stripTag(commentOf(deal.order, deal.comment)),
      byCopier: sourceOf(commentOf(deal.order, deal.comment)) === 'copier',
    })),
    levelsMoved: [...levelsMoved].map(Number),
  };
}

const movesLevels = (before, after) => before !== undefined && (before.sl !== after.sl || before.tp !== after.tp);

/** From when to when each position and pending order was open. A reversal ends one spell and begins another. */
class Spells {
  all = [];
  #open = new Map();
  /** A position's entry comes after the deal that caused it. */
  #lastDealMs = 0;

  constructor(toMs) {
    this.toMs = toMs;
  }

  note(kind, value) {
    if (kind === 'deal') this.#lastDealMs = this.toMs(value.time_msc);
    if (kind === 'position') this.#see(`p${value.ticket}`, value, value.volume, this.#lastDealMs);
    if (kind === 'position_closed') this.#end(`p${value}`, this.#lastDealMs);
    if (kind === 'order' && value.type.includes('_'))
      this.#see(`o${value.ticket}`, value, 0, this.toMs(value.time_setup_msc));
    if (kind === 'order_done') this.#end(`o${value.ticket}`, this.toMs(value.time_done_msc));
  }

  #see(name, { ticket, symbol }, lots, atMs) {
    const spell = this.#open.get(name) ?? {
      ticket: Number(ticket),
      symbol,
      fromMs: atMs,
      toMs: Infinity,
      reducedAtMs: [],
    };
    if (!this.#open.has(name)) this.all.push(spell);
    if (lots < spell.lots) spell.reducedAtMs.push(atMs);
    this.#open.set(name, Object.assign(spell, { lots }));
  }

  #end(name, atMs) {
    if (this.#open.has(name)) this.#open.get(name).toMs = atMs;
    this.#open.delete(name);
  }
}
