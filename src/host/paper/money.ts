/** MT5's formulas for profit and margin. Amounts are in the account's currency and not yet rounded. */
import { dealingPrice } from '../../trading/records.js';
import type { Side } from '../../trading/vocabulary.js';
import type { Contract } from './instruments.js';
import type { BidAsk } from './quote-source.js';
import { toPrice } from './units.js';

/** What the formulas need to know about the account. */
export interface PricingTerms {
  currency: string;
  leverage: number;
  /** Undefined for a pair that is not listed. */
  pairQuote(code: string): BidAsk | undefined;
  /** For a symbol of another account, which says what its profit currency is worth. */
  relayedRate?(contract: Contract): number | undefined;
}

/** Lots on one side of a symbol: a position, or many taken together. */
export interface OpenLots {
  side: Side;
  lots: number;
  openPoints: number;
}

export function profitOf(contract: Contract, openLots: OpenLots, closePoints: number, terms: PricingTerms): number {
  const gainPoints = (closePoints - openLots.openPoints) * (openLots.side === 'buy' ? 1 : -1);
  const amount = toPrice(gainPoints * contract.contractSize, contract) * openLots.lots;
  const relayed = terms.relayedRate?.(contract);
  if (relayed) return amount * relayed;
  if (contract.profitCurrency === terms.currency) return amount;
  if (contract.baseCurrency === terms.currency) return amount / toPrice(closePoints, contract);
  return convertResult(amount, contract.profitCurrency, terms);
}

/** What one tick is worth on one lot, as a gain and as a loss. */
export function tickValues(contract: Contract, terms: PricingTerms): { gain: number; loss: number } {
  const amount = toPrice(contract.tickPoints * contract.contractSize, contract);
  const relayed = terms.relayedRate?.(contract);
  if (relayed) return { gain: amount * relayed, loss: amount * relayed };
  return {
    gain: convertResult(amount, contract.profitCurrency, terms),
    loss: -convertResult(-amount, contract.profitCurrency, terms),
  };
}

export function marginOf(contract: Contract, openLots: OpenLots, terms: PricingTerms): number {
  const units = openLots.lots * contract.contractSize * contract.marginRate;
  const price = toPrice(openLots.openPoints, contract);
  const rateOf = (currency: string) => dealingPrice(openLots.side, exchangeRate(currency, terms));
  const worth = () => units * price * (terms.relayedRate?.(contract) ?? rateOf(contract.profitCurrency));
  switch (contract.calcMode) {
    case 'cfd':
      return worth();
    case 'cfd_leverage':
      return worth() / terms.leverage;
    case 'forex': {
      // A pair quoted in the account's currency is its own exchange rate.
      const ownRate = contract.profitCurrency === terms.currency;
      const rate = ownRate ? price : rateOf(contract.marginCurrency);
      return (units * rate) / terms.leverage;
    }
  }
}

/** The margin of both sides of a symbol. Lots that cover each other are charged once, at the hedged contract size. */
export function hedgedMarginOf(contract: Contract, buys: OpenLots, sells: OpenLots, terms: PricingTerms): number {
  const [larger, smaller] = buys.lots >= sells.lots ? [buys, sells] : [sells, buys];
  const whole = marginOf(contract, larger, terms);
  if (smaller.lots === 0) return whole;

  const covering = marginOf(contract, { ...larger, lots: smaller.lots }, terms);
  const covered = (covering + marginOf(contract, smaller, terms)) / 2;
  return whole - covering + (covered * contract.hedgedContractSize) / contract.contractSize;
}

/** At the side of the rate that is worse for the trader. */
function convertResult(amount: number, currency: string, terms: PricingTerms): number {
  const rate = exchangeRate(currency, terms);
  return amount * (amount >= 0 ? rate.bid : rate.ask);
}

/** The account currency that one unit of `currency` sells and buys for. */
function exchangeRate(currency: string, terms: PricingTerms): BidAsk {
  const listed = listedRate(currency, terms.currency, terms);
  if (listed) return listed;
  const [toDollars, fromDollars] = [listedRate(currency, 'USD', terms), listedRate('USD', terms.currency, terms)];
  if (!toDollars || !fromDollars) throw new Error(`No listed pair converts ${currency} to ${terms.currency}.`);
  return { bid: toDollars.bid * fromDollars.bid, ask: toDollars.ask * fromDollars.ask };
}

function listedRate(from: string, to: string, terms: PricingTerms): BidAsk | undefined {
  if (from === to) return { bid: 1, ask: 1 };
  const inverse = terms.pairQuote(to + from);
  return inverse ? { bid: 1 / inverse.ask, ask: 1 / inverse.bid } : terms.pairQuote(from + to);
}
