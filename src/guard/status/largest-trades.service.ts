import { Injectable } from '@nestjs/common';
import Big from 'big.js';
import type { Account } from '../../accounts/account.entity.js';
import { exchangeRate } from '../../market/exchange-rate.js';
import { MarketService } from '../../market/market.service.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { stopPrice } from '../../market/stop-price.js';
import { BudgetedTrades } from '../../orders/sending/budgeted-trades.js';
import type { Spender } from '../../orders/sending/budgets.js';
import { describeBreach } from '../../trading/breach-wording.js';
import type { IntentOf } from '../../trading/intent.js';
import { dealingPrice, type AccountInfo, type SymbolSpec } from '../../trading/records.js';
import { closingAnchor } from '../../trading/rejection-facts.js';
import { refusalAdvice, RETCODE } from '../../trading/retcodes.js';
import { trialLots } from '../../trading/risk.js';
import type { Side } from '../../trading/vocabulary.js';
import { counted } from '../../wording/for-person.js';
import { limitNamed } from '../../wording/status.js';
import { Guard } from '../checks/guard.service.js';
import { ceilings, type CeilingFacts } from './ceilings.js';
import type { EntryBar, LargestOrder, LargestTrade, RiskQuery } from './risk-status.dto.js';
import { largestPassing } from './step-search.js';

/** These stop an order where it is sent. The checks that a size is put through know all the other bars. */
const BARS_AT_SENDING: EntryBar['reason'][] = ['kill_switch', 'entries_held', 'trade_not_allowed'];

interface Refusal {
  rule: string;
  message: string;
  /** Of the account or the budget, and not the broker's. */
  isLimit?: true;
}

interface Passed {
  intent: IntentOf<'place'>;
  needsApproval: boolean;
}

type Standing = Omit<CeilingFacts, 'limits' | 'budget' | 'budgetRate'> & { info: AccountInfo };

interface Known {
  most: LargestTrade;
  bars: readonly EntryBar[];
  freeMargin: number;
}

/** Says how large a new trade may be. */
@Injectable()
export class LargestTrades {
  constructor(
    private readonly market: MarketService,
    private readonly pricing: RiskPricing,
    private readonly guard: Guard,
    private readonly budgeted: BudgetedTrades,
  ) {}

  async of(spender: Spender, { symbol, side, ...stop }: RiskQuery, standing: Standing): Promise<LargestTrade> {
    const { account, budget } = spender;
    const { info, bars } = standing;
    const budgetRate = budget?.currency
      ? await exchangeRate(this.market.connectedTerminal(account), info.currency, budget.currency)
      : undefined;
    const most = ceilings({ ...standing, limits: account.limits ?? {}, budget, budgetRate });
    if (!symbol || !side) return most;
    const known = { most, bars, freeMargin: info.margin_free };
    return { ...most, order: await this.largestOrder(spender, { symbol, side, ...stop }, known) };
  }

  /**
   * Puts sizes through the checks that a real order meets: the account's limits, the caller's budget and the broker's
   * own. So the answer cannot disagree with them.
   */
  private async largestOrder(
    spender: Spender,
    asked: RiskQuery & { symbol: string; side: Side },
    known: Known,
  ): Promise<LargestOrder> {
    const { account } = spender;
    const { symbol, side } = asked;
    const spec = await this.market.specification(account, symbol);
    const tick = await this.market.connectedTerminal(account).call('tick', { symbol });
    const price = dealingPrice(side, tick);
    const hasStop = (asked.sl ?? asked.sl_pips ?? asked.sl_points) !== undefined;
    const sl = hasStop ? stopPrice(asked, price, closingAnchor(side, tick), spec) : undefined;
    const none = ({ rule, message }: Refusal) => ({
      symbol,
      side,
      price,
      sl: sl ?? null,
      lots: 0,
      risk: 0,
      set_by: rule,
      message,
    });
    const bar = known.bars.find(({ reason }) => BARS_AT_SENDING.includes(reason));
    if (bar) return none({ rule: bar.reason, message: bar.message });

    const stepsIn = (lots: number, rounding: Big.RoundingMode) =>
      Big(lots).div(spec.volume_step).round(0, rounding).toNumber();
    const sizes = {
      least: Math.max(1, stepsIn(spec.volume_min, Big.roundUp)),
      most: stepsIn(spec.volume_max, Big.roundDown),
      guess: stepsIn(await this.estimate(account, spec, { side, price, sl }, known), Big.roundDown),
    };
    let largest: Passed | undefined;
    const { refusal = atVolumeMax(spec) } = await largestPassing(sizes, async (steps) => {
      const volume = Big(steps).times(spec.volume_step).toNumber();
      const verdict = await this.check(spender, { kind: 'place', symbol, type: side, volume, sl, comment: '' });
      if ('rule' in verdict) return verdict;
      // The search never goes back to a size below one that has passed.
      largest = verdict;
      return undefined;
    });
    if (!largest) return none(refusal);

    const { volume: lots, sl: stop = 0, reduce_only } = largest.intent;
    const { risk } = await this.pricing.ofOrder(account, { symbol, side, lots, sl: stop });
    const found = { symbol, side, price, sl: stop || null, lots, risk, set_by: refusal.rule };
    return {
      ...found,
      message: `${reduce_only ? 'This only reduces the open position. ' : ''}${whyNoMore(refusal)}`,
      ...(largest.needsApproval && { needs_approval: true }),
    };
  }

  private async check(spender: Spender, asked: IntentOf<'place'>): Promise<Passed | Refusal> {
    const ofAccount = await this.guard.preview(spender.account, asked);
    const ofBudget = ofAccount.breach || !spender.budget ? undefined : await this.budgeted.preview(spender, asked);
    const breach = ofAccount.breach ?? ofBudget?.breach;
    if (breach) return { rule: breach.rule, message: describeBreach(breach), isLimit: true };

    const intent = ofAccount.intent.kind === 'place' ? ofAccount.intent : asked;
    const { retcode, comment } = (await this.market.connectedTerminal(spender.account).call('check', { intent }))
      .result;
    if (retcode === 0) return { intent, needsApproval: ofBudget?.needsApproval === true };
    if (retcode === RETCODE.NO_MONEY) return { rule: 'margin', message: 'There is not enough free margin.' };
    return { rule: 'broker', message: refusalAdvice(retcode) ?? `The broker refuses it: "${comment}".` };
  }

  /** In lots. It only says where the search begins, and is right unless the account holds the symbol already. */
  private async estimate(
    account: Account,
    spec: SymbolSpec,
    { side, price, sl = 0 }: { side: Side; price: number; sl: number | undefined },
    { most, freeMargin }: Known,
  ): Promise<number> {
    const { name: symbol } = spec;
    const volume = trialLots(spec);
    const [lossPerLot, margin] = await Promise.all([
      this.pricing.pricerFor(account, symbol, [spec]).then((pricer) => pricer.perLot({ symbol, side, price, sl })),
      this.market.connectedTerminal(account).call('margin', { symbol, side, volume, price }),
    ]);
    return Math.min(
      spec.volume_max,
      most.lots ?? Infinity,
      lossPerLot && most.risk !== null ? most.risk / lossPerLot : Infinity,
      margin ? (freeMargin / margin) * volume : Infinity,
    );
  }
}

/** A breach's own message has the figures of the larger order, which nobody asked about. */
function whyNoMore({ rule, message, isLimit }: Refusal): string {
  return isLimit ? `A larger order is refused by ${limitNamed(rule)}.` : `A larger order is refused. ${message}`;
}

function atVolumeMax({ volume_max }: SymbolSpec): Refusal {
  return { rule: 'volume_max', message: `The broker takes at most ${counted(volume_max, 'lot')} in one order.` };
}
