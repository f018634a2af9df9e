import pLimit from 'p-limit';
import { exchangeRate } from '../../market/exchange-rate.js';
import type { Pricer } from '../../market/risk-pricing.service.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import { sum } from '../../trading/grid.js';
import type { Unmeasured } from '../../trading/limits.js';
import { dealingPrice, NO_TICKET, type Deal, type Position, type Tick, type Ticket } from '../../trading/records.js';
import type { Stake } from '../../trading/risk.js';
import { atWorst } from '../../trading/worst-case.js';
import type { AccountUse } from './money-verdict.js';
import type { ClosedLots } from './own-share.js';
import type { AccountRecords, OwnTrades } from './own-trades.js';
import type { OwnStake } from './unlisted-stakes.js';

const CALLS_AT_ONCE = 8;

/** One read of an account, and the prices that turn a credential's trades on it into money. Each is asked for once. */
export class AccountReading {
  private readonly ticks = new Map<string, Promise<Tick>>();
  private readonly rates = new Map<string, Promise<number | undefined>>();
  private readonly results = new Map<string, Promise<number | null>>();
  private readonly inTurn = pLimit(CALLS_AT_ONCE);

  constructor(
    readonly terminal: RemoteTerminal,
    readonly records: AccountRecords,
    private readonly currency: string,
    private readonly pricer: Pricer,
  ) {}

  async priced(trades: OwnTrades, budgetCurrency = this.currency): Promise<AccountUse | Unmeasured> {
    const { account } = this.terminal;
    const stakes = atWorst(await Promise.all(trades.stakes.map((stake) => this.quoted(stake))), this.records.netting);
    if (stakes.some(({ sl }) => !sl)) return { cause: 'other_without_stop', account };
    const [atStops, ...results] = await Promise.all([
      this.pricer.total(stakes),
      ...trades.closedToday.map((closed) => this.resultOf(closed)),
    ]);
    if (atStops === null || !results.every((result) => result !== null)) return { cause: 'unpriced', account };

    const use = { atRisk: sum([atStops, trades.swapOwed]), bookedToday: sum([trades.bookedToday, ...results]) };
    if (use.atRisk === 0 && use.bookedToday >= 0) return { ...use, rate: 0 };
    const rate = await once(this.rates, budgetCurrency, () =>
      exchangeRate(this.terminal, this.currency, budgetCurrency),
    );
    return rate === undefined ? { cause: 'no_rate', account } : { ...use, rate };
  }

  /** A market order deals at the quote, whatever price its sender names. */
  private async quoted({ atMarket, ...stake }: OwnStake): Promise<Stake> {
    if (!atMarket) return stake;
    const { symbol, side, price } = stake;
    const quote = dealingPrice(side, await once(this.ticks, symbol, () => this.terminal.call('tick', { symbol })));
    return { ...stake, price: side === 'buy' ? Math.max(quote, price) : Math.min(quote, price || quote) };
  }

  private resultOf({ lots: volume, ...closed }: ClosedLots): Promise<number | null> {
    const trade = { ...closed, volume };
    return once(this.results, JSON.stringify(trade), () => this.inTurn(() => this.terminal.call('profit', trade)));
  }
}

function once<Value>(known: Map<string, Value>, key: string, ask: () => Value): Value {
  const value = known.get(key) ?? ask();
  known.set(key, value);
  return value;
}

/** The deals since `fromMs`, and the earlier ones of those positions that matter and opened before it. */
export async function readDeals(
  terminal: RemoteTerminal,
  fromMs: number,
  { listed, netting }: { listed: readonly Position[]; netting: boolean },
): Promise<Deal[]> {
  const recent = (await terminal.historySince('historyDeals', fromMs)).filter(({ symbol }) => symbol !== '');
  const opened = new Set(recent.filter(({ order, position_id }) => order === position_id).map(({ order }) => order));
  // On a netting account the credential may have added to anyone's position.
  const wanted = [
    ...listed.map(({ identifier }) => identifier),
    ...(netting ? recent.map((deal) => deal.position_id) : []),
  ];
  const older = new Set<Ticket>(wanted.filter((position) => !opened.has(position) && position !== NO_TICKET));
  const inTurn = pLimit(CALLS_AT_ONCE);
  const whole = await Promise.all(
    [...older].map(async (position) => {
      const all = await inTurn(() => terminal.call('historyDeals', { query: { position } }));
      return all.length > 0 ? all : recent.filter(({ position_id }) => position_id === position);
    }),
  );
  return [...whole.flat(), ...recent.filter(({ position_id }) => !older.has(position_id))];
}
