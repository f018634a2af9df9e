import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { BoundedCache } from '../clock/bounded-cache.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { difference } from '../trading/grid.js';
import { dealingPrice, type SymbolSpec } from '../trading/records.js';
import {
  commissionOn,
  fromOpening,
  losesAtStop,
  lossPerLot,
  profitByContract,
  riskPerLot,
  stakeOfPosition,
  totalRisk,
  trialLots,
  type Commission,
  type Stake,
} from '../trading/risk.js';
import { Commissions, type KnownCommissions } from './commissions.service.js';

const CALLS_AT_ONCE = 8;
const AGREEMENT_KEPT_MS = 60_000;

type Lot = Omit<Stake, 'lots'>;

/**
 * Where a symbol's profit is in the account's currency, no exchange rate enters it. Once the terminal's figure has been
 * the distance times the contract's size, other stops are priced that way, which spares an entry a call for each.
 */
interface Agreements {
  currency: string;
  /** The contracts for which the terminal has lately given that figure. */
  contracts: BoundedCache<string, true>;
}

/** The only way to a figure of risk: the terminal's own profit calculation, with the account's commission. */
@Injectable()
export class RiskPricing {
  private readonly contracts = new BoundedCache<string, true>({ max: 10_000, ttl: AGREEMENT_KEPT_MS });

  constructor(
    private readonly accounts: AccountsService,
    private readonly commissions: Commissions,
  ) {}

  /** For one decision, mainly about `symbol`. `specs` and the account's `currency` are what the caller has read already. */
  async pricerFor(
    account: Account,
    symbol: string | undefined,
    specs: readonly SymbolSpec[],
    currency?: string,
  ): Promise<Pricer> {
    const terminal = this.accounts.terminalOf(account);
    return new Pricer(
      terminal,
      await this.commissions.of(account, terminal, symbol),
      specs,
      currency ? { currency, contracts: this.contracts } : undefined,
    );
  }

  /** For what a price's move alone is worth, as in a trade's R. */
  beforeCosts(terminal: RemoteTerminal, currency: string): Pricer {
    return new Pricer(terminal, new Map(), [], { currency, contracts: this.contracts });
  }

  /**
   * What is lost at an order's stop, from `entry` or else from the quote. On a netting account it is the loss of the
   * position as the order leaves it. With a `ticket`, the lots are that position's own.
   */
  async ofOrder(account: Account, { entry, ...asked }: Omit<Stake, 'price'> & { entry?: number }) {
    const { symbol, side, lots, sl } = asked;
    const { info, positions, specs, tick } = await this.accounts.terminalOf(account).call('survey', { symbol });
    const quote = tick && dealingPrice(side, tick);
    const order = { ...asked, price: entry ?? quote ?? 0 };
    const netted =
      info.margin_mode === 'hedging'
        ? undefined
        : positions.find((open) => open.symbol === symbol && open.identifier !== asked.ticket);

    let stakes = [order];
    if (netted?.type === side) stakes.push({ ...fromOpening(stakeOfPosition(netted)), sl });
    // A pending order may fill when the position has gone, and then opens all of its lots.
    else if (netted && entry === undefined)
      stakes = lots > netted.volume ? [{ ...order, lots: difference(lots, netted.volume) }] : [];
    const pricer = await this.pricerFor(account, symbol, specs);
    return { risk: await pricer.total(stakes), quote, currency: info.currency };
  }
}

/** Asks the terminal each question once. Null stands for a risk without a bound: no stop, or no price. */
export class Pricer {
  private readonly losses = new Map<string, Promise<number | null>>();
  private readonly found = new Map<string, Promise<SymbolSpec | undefined>>();
  private readonly inTurn = pLimit(CALLS_AT_ONCE);

  constructor(
    private readonly terminal: RemoteTerminal,
    private readonly commissions: KnownCommissions,
    private readonly specs: readonly SymbolSpec[],
    private readonly agreements?: Agreements,
  ) {}

  commissionOn(symbol: string): Commission {
    return commissionOn(symbol, this.commissions);
  }

  async perLot(lot: Lot, commission = this.commissionOn(lot.symbol)): Promise<number | null> {
    if (!lot.sl || !(lot.price > 0)) return null;
    const loss = losesAtStop(lot) ? await this.lossOf(lot) : 0;
    return loss === null ? null : riskPerLot(loss, commission, lot.opened !== undefined);
  }

  async total(stakes: readonly Stake[]): Promise<number | null> {
    return totalRisk(await Promise.all(stakes.map(async (stake) => ({ ...stake, perLot: await this.perLot(stake) }))));
  }

  private lossOf(lot: Lot): Promise<number | null> {
    const key = `${lot.side} ${lot.price} ${lot.sl} ${lot.symbol}`;
    const loss = this.losses.get(key) ?? this.findLoss(lot);
    this.losses.set(key, loss);
    return loss;
  }

  private findSpec(symbol: string): Promise<SymbolSpec | undefined> {
    const spec = this.found.get(symbol) ?? this.inTurn(() => this.terminal.findSymbol(symbol));
    this.found.set(symbol, spec);
    return spec;
  }

  private async findLoss(lot: Lot): Promise<number | null> {
    const { terminal, agreements } = this;
    const { symbol, side, price, sl } = lot;
    const spec = this.specs.find(({ name }) => name === symbol) ?? (await this.findSpec(symbol));
    if (!spec) return null;
    const contract = `${terminal.account} ${spec.contract_size} ${symbol}`;
    const byContract = agreements?.currency === spec.currency_profit ? profitByContract(lot, spec) : undefined;
    if (byContract && agreements?.contracts.has(contract)) return lossPerLot(lot, byContract, spec);

    const trial = { symbol, side, volume: trialLots(spec), price, closePrice: sl };
    const profit = await this.inTurn(() => terminal.call('profit', trial));
    if (byContract && profit === byContract) agreements?.contracts.set(contract, true);
    return lossPerLot(lot, profit, spec);
  }
}
