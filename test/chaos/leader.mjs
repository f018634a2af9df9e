/** What a copier's leader does, by hand and through the API. */
import { BALANCE } from './tenants.mjs';

/** Each host has a random walk of its own, so a leader and its followers hold these prices. */
const BIDS = { EURUSD: 1.1, GBPUSD: 1.25 };
export const LEADER_SYMBOLS = Object.keys(BIDS);
/** In hundredths of a lot. The least still gives every follower a copy. */
const SIZES = [4, 8, 12, 20];
const MAX_POSITIONS = 4;
const MAX_NETTED = 40;
const LEVEL_DISTANCES = [0.01, 0.015, 0.02];
/** Enough for the margin, and so little that a copy sized by it is past a follower's largest and is refused. */
const CREDIT = 10_000;

const hundredths = ({ volume }) => Math.round(volume * 100);
const otherSide = ({ type }) => (type === 'buy' ? 'sell' : 'buy');
const onGrid = (price) => Number(price.toFixed(5));

export const holdPrice = (account, symbol, bid = BIDS[symbol]) =>
  account.insist('PUT', `/paper/prices/${symbol}`, { bid, ask: onGrid(bid + 0.0001) });

/** A leader has two at once. One trades `byHand`, and so goes on while the other's requests are held up. */
export class LeadingTrader {
  constructor(clients, account, dice, { byHand }) {
    Object.assign(this, { clients, account, dice, byHand, isNetting: account.margin_mode === 'netting' });
  }

  async takeTurn() {
    const { dice } = this;
    const positions = await this.account.insist('GET', '/positions');
    const position = dice.pick(positions);
    if (!position) {
      if (this.byHand) await this.#refill();
      return this.#open(dice.pick(LEADER_SYMBOLS), dice.pick(['buy', 'sell']));
    }
    const weighted = [
      [positions.length < MAX_POSITIONS ? 14 : 0, this.#openAnother],
      [6, this.#closePart],
      [4, this.#moveLevels],
      [5, this.#close],
      [5, this.isNetting ? this.#turnRound : this.#closeBy],
      [this.byHand ? 2 : 0, this.#hitStop],
      [this.byHand ? 1 : 0, this.#stopOut],
    ];
    return dice.pick(weighted.flatMap(([weight, turn]) => Array(weight).fill(turn))).call(this, position, positions);
  }

  /** On a netting account this adds to a position, reduces it or turns it round. */
  #openAnother(_position, positions) {
    const symbol = this.dice.pick(LEADER_SYMBOLS);
    const netted = this.isNetting && positions.find((position) => position.symbol === symbol);
    if (netted && hundredths(netted) >= MAX_NETTED) return this.#closePart(netted);
    return this.#open(symbol, netted && this.dice.chance(0.7) ? netted.type : this.dice.pick(['buy', 'sell']));
  }

  #turnRound(position) {
    return this.#open(position.symbol, otherSide(position), hundredths(position));
  }

  #open(symbol, type, extra = 0) {
    return this.#either('market', 'open', { symbol, type, volume: (this.dice.pick(SIZES) + extra) / 100 });
  }

  #close({ ticket }) {
    return this.#either('close', 'close', { position: ticket });
  }

  #closePart(position) {
    const volume = Math.ceil(hundredths(position) * this.dice.pick([0.25, 0.5, 0.75])) / 100;
    return this.#either('close', 'close', { position: position.ticket, volume });
  }

  /** The paper broker has no close-by by hand. */
  #closeBy(position, positions) {
    const by = positions.find(({ symbol, type }) => symbol === position.symbol && type !== position.type);
    if (!by) return this.#open(position.symbol, otherSide(position));
    if (this.byHand) return this.#close(by);
    return this.#throughApi('closeBy', { position: position.ticket, position_by: by.ticket });
  }

  #moveLevels(position) {
    const level = (way) => (this.dice.chance(0.2) ? 0 : this.#priceFrom(position, way));
    return this.#either('levels', 'levels', { position: position.ticket, sl: level(-1), tp: level(1) });
  }

  /** Only the leader's price passes the stop, so the copier has to close the copies. */
  async #hitStop(position) {
    const sl = this.#priceFrom(position, -1);
    await this.#either('levels', 'levels', { position: position.ticket, sl });
    const bid = onGrid(sl + (position.type === 'buy' ? -0.001 : 0.001));
    await holdPrice(this.account, position.symbol, bid);
    await holdPrice(this.account, position.symbol);
  }

  /** Credit carries the margin while the balance is withdrawn. When it is taken back, the broker closes the positions. */
  async #stopOut() {
    await this.#transfer('credit', CREDIT);
    await this.#transfer('balance', -Math.floor(await this.#balance()));
    await this.#transfer('credit', -CREDIT);
    await this.#refill();
  }

  /** Also after a transfer that was lost. */
  async #refill() {
    if ((await this.#balance()) < BALANCE / 2) await this.#transfer('balance', BALANCE);
  }

  async #balance() {
    return (await this.account.insist('GET', '')).balance;
  }

  #transfer(kind, amount) {
    return this.account.tryOnce('POST', '/paper/transfers', { kind, amount });
  }

  /** `way` is 1 for a price in the position's favour, and -1 for one against it. */
  #priceFrom({ type, price_open }, way) {
    return onGrid(price_open + (type === 'buy' ? way : -way) * this.dice.pick(LEVEL_DISTANCES));
  }

  #either(kind, action, input) {
    if (!this.byHand) return this.#throughApi(kind, input);
    return this.account.tryOnce('POST', '/paper/manual', { action, ...input });
  }

  #throughApi(kind, input) {
    return this.clients.trade(this.account, this.clients.newTrade(this.account, kind, input), this.dice);
  }
}
