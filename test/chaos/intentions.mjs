/** The traffic that goes on after its call has ended: whole trades, closing times and triggers. */
import { setTimeout as sleep } from 'node:timers/promises';
import { PLAN_SYMBOL, RIDE_SYMBOL, WATCHED_SYMBOL } from './checker/record.mjs';
import { LOTS } from './clients.mjs';

/** Soon enough for a fault to meet it, and for the next turn to follow. */
const SOON_MS = [1000, 2500];
/** An entry's deadline in a run. An entry whose closing time came sooner would often not be sent at all. */
const HELD_MS = 2000;
/** Every entry has a closing time, so that none is left over when what was to close it sooner is refused. */
const AT_LAST_MS = 6000;
const MAX_OTHER_ACCOUNTS = 2;
/** The watched price rests at `rest`. It is moved past `above` and `below`, and never as far as `unreached`. */
export const BIDS = { rest: 0.85, above: 0.851, below: 0.849, high: 0.852, low: 0.848, unreached: 0.9 };
const PROTECTIONS = [
  {},
  { sl: { pips: 80 }, tp: { r: 3 } },
  { sl: { pips: 80 }, trailing: { distance: { r: 0.5 } }, break_even: { trigger: { r: 1 } } },
];

/** A ride buys at 2000.20 with its stop at 1995.20, so one R is 5. The price then rises by 8. */
const RIDE_BIDS = { start: 2000, high: 2008, belowEveryStop: 1990 };
const RIDE_PLAN = { symbol: RIDE_SYMBOL, sl: { distance: 5 }, tp: [{ r: 1, part: 50 }, { r: 10 }] };
/** Each with the stop that it must come to. The paper broker charges no commission. */
const RIDE_STOPS = [
  [{ trailing: { distance: { r: 1 }, start: { r: 1 } } }, 2003],
  [{ break_even: { trigger: { r: 1 } } }, 2000.2],
];
const RIDE_WATCH_MS = 30_000;
const RIDE_CLOSE_MS = 45_000;

const iso = (atMs) => new Date(atMs).toISOString();
/** They only buy, so that the books tell an entry from its close, which has the same label. */
const entryWords = (label, closeAtMs) => ({
  symbol: PLAN_SYMBOL,
  side: 'buy',
  lots: LOTS,
  tag: label,
  close_at: iso(closeAtMs),
});

/** One client on one account. Each turn uses one API key, which then owns its trade and its triggers. */
export class Intender {
  constructor(clients, account, dice) {
    Object.assign(this, { clients, account, dice, apiKey: account.workspace.ownKey() });
  }

  /** Resolves with the time at which what it began is to close. */
  takeTurn(accounts) {
    this.apiKey = this.account.workspace.ownKey();
    const turns = [this.#fanOut, this.#closeByPlan, this.#closeByTrigger, this.#openByTime, this.#whipsaw, this.#ride];
    return this.dice.pick(turns).call(this, accounts);
  }

  #soonMs() {
    return Date.now() + this.dice.between(...SOON_MS);
  }

  async #fanOut(accounts) {
    const { account, dice } = this;
    const siblings = accounts.filter((other) => other !== account && other.workspace === account.workspace);
    const others = dice.shuffled(siblings).slice(0, dice.between(1, MAX_OTHER_ACCOUNTS));
    const trade = this.newTrade(this.#soonMs() + HELD_MS, [account, ...others], dice.pick(PROTECTIONS));
    await this.send(trade);
    // The same call again, now that its outcome is known.
    if (dice.chance(0.3)) await this.send(trade);
    return trade.closeAtMs;
  }

  async #closeByPlan() {
    const trade = this.newTrade(Date.now() + AT_LAST_MS);
    const { position } = (await this.send(trade))?.outcomes[this.account.id] ?? {};
    const soonMs = this.#soonMs();
    if (!position) return soonMs;
    const input = { positions: [position], close_at: iso(soonMs) };
    await this.send(this.#ask('instructions', { kind: 'manage', closes: trade.label, closeAtMs: soonMs, input }));
    return soonMs;
  }

  async #closeByTrigger() {
    const trade = this.newTrade(Date.now() + AT_LAST_MS);
    await this.send(trade);
    const soonMs = this.#soonMs();
    const then = { action: 'close', symbol: PLAN_SYMBOL, tag: trade.label };
    await this.send(
      this.#newTrigger({ atMs: soonMs, closes: trade.label }, () => ({ when: { at: iso(soonMs) }, then })),
    );
    return soonMs;
  }

  async #openByTime() {
    const atMs = this.#soonMs();
    await this.send(this.newEntryTrigger({ atMs }, atMs + HELD_MS));
    return atMs + HELD_MS;
  }

  async #whipsaw() {
    const { dice } = this;
    await this.moveTo(BIDS.rest);
    const closeAtMs = this.#soonMs() + HELD_MS;
    const group = `g${this.account.triggers.length}`;
    const levels = [{ above: BIDS.above }, { below: BIDS.below }];
    const triggers = levels.map((level) => this.newEntryTrigger({ ...level, group }, closeAtMs));
    if (dice.chance(0.3)) triggers.push(this.newEntryTrigger({ above: BIDS.unreached }, closeAtMs));
    const [first] = await Promise.all(triggers.map((trigger) => this.send(trigger)));

    const cancelling =
      first && dice.chance(0.3) && this.clients.cancelTrigger(this.account, triggers[0], first.id, dice);
    for (const bid of dice.shuffled([BIDS.high, BIDS.low])) await this.moveTo(bid);
    await cancelling;
    return closeAtMs;
  }

  /** The price passes a rung of a ladder, and the start of a trailing stop or break-even. Then it hits the stop. */
  async #ride() {
    const { account } = this;
    const holdAt = (bid) => account.insist('PUT', `/paper/prices/${RIDE_SYMBOL}`, { bid, ask: bid + 0.2 });
    const [stop, wantedSl] = this.dice.pick(RIDE_STOPS);
    await holdAt(RIDE_BIDS.start);
    const trade = this.newTrade(Date.now() + RIDE_CLOSE_MS, [account], { ...RIDE_PLAN, ...stop });
    const { state, position } = (await this.send(trade))?.outcomes[account.id] ?? {};
    trade.ride = { wantedSl, fromMs: Date.now() };
    if (state === 'done') {
      await holdAt(RIDE_BIDS.high);
      trade.ride.movedAtMs = Date.now();
      await this.#watch(trade, position);
    }
    await holdAt(RIDE_BIDS.belowEveryStop);
    return Date.now() + SOON_MS[0];
  }

  async #watch({ ride, closeAtMs }, ticket) {
    const untilMs = Math.min(ride.movedAtMs + RIDE_WATCH_MS, closeAtMs - 10_000);
    for (ride.watchedUntilMs = ride.movedAtMs; !ride.isDone && Date.now() < untilMs;) {
      await sleep(500);
      const askedAtMs = Date.now();
      const position = (await this.account.insist('GET', '/positions')).find((each) => each.ticket === ticket);
      // The kill switch has closed it.
      if (!position) return;
      const isDone = position.volume < LOTS && position.sl >= RIDE_BIDS.start;
      Object.assign(ride, { position: ticket, sl: position.sl, isDone, watchedUntilMs: askedAtMs });
    }
  }

  newTrade(closeAtMs, accounts = [this.account], protection = {}) {
    const trade = this.#ask('instructions', { kind: 'open', closeAtMs }, accounts);
    const input = { accounts: accounts.map(({ id }) => id), ...entryWords(trade.label, closeAtMs), ...protection };
    return Object.assign(trade, { input });
  }

  /** `condition` has `atMs`, `above` or `below`, and may have a `group`. It expires at `closeAtMs`. */
  newEntryTrigger(condition, closeAtMs) {
    const { atMs, above, below, group } = condition;
    const when = atMs ? { at: iso(atMs) } : { symbol: WATCHED_SYMBOL, above, below };
    const wordsFor = (label) => ({ when, then: { action: 'open', ...entryWords(label, closeAtMs) }, group });
    return this.#newTrigger({ ...condition, closeAtMs }, wordsFor);
  }

  send(asked) {
    return this.clients.intend(this.account, asked, this.apiKey, this.dice);
  }

  async moveTo(bid) {
    const move = { bid, calledAtMs: Date.now() };
    await this.account.insist('PUT', `/paper/prices/${WATCHED_SYMBOL}`, {
      bid,
      ask: Number((bid + 0.0001).toFixed(4)),
    });
    this.account.moves.push({ ...move, answeredAtMs: Date.now() });
  }

  /** The note finds a trigger whose call was never answered. */
  #newTrigger(terms, wordsFor) {
    const trigger = this.#ask('triggers', { kind: 'trigger', ...terms });
    return Object.assign(trigger, { input: { ...wordsFor(trigger.label), note: trigger.label } });
  }

  /** The label is also its idempotency key and its tag, which goes to the broker as the comment. */
  #ask(list, terms, accounts = [this.account]) {
    const label = `${this.account.name}-${list === 'triggers' ? 'w' : 'i'}${this.account[list].length + 1}`;
    const asked = { ...terms, label, calls: [] };
    for (const account of accounts) account[list].push(asked);
    return asked;
  }
}

/** Until `isOver()`. It takes about one turn in `every` trades of the run, so that the mix is the same on any machine. */
export async function keepIntending(intender, accounts, every, isOver) {
  const { clients, dice } = intender;
  while (!isOver()) {
    const goal = clients.acknowledged + dice.between(0, 2 * every);
    const untilMs = await intender.takeTurn(accounts);
    while ((Date.now() < untilMs || clients.acknowledged < goal) && !isOver()) await sleep(100);
  }
}
