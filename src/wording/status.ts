/** The words that the status of an account has in common, in a chat, on a page and from the command. */
import { termFor } from './terms.js';

const cents = new Intl.NumberFormat('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const signed = new Intl.NumberFormat('en-US', {
  minimumFractionDigits: 2,
  maximumFractionDigits: 8,
  signDisplay: 'exceptZero',
});

export const FLOOR_NAMES = { daily_loss: 'daily floor', max_drawdown: 'drawdown floor' };

export const amountIn = (currency: string) => (amount: number) => `${cents.format(amount)} ${currency}`;

/** A result, such as +12.50 USD. It keeps the further digits of a currency that has them. */
export const signedIn = (currency: string) => (amount: number) => `${signed.format(amount)} ${currency}`;

/** What sets the largest trade, such as "the limit on daily loss". */
export function limitNamed(rule: string): string {
  const field = rule.replace(/^budget\./, '');
  return `the ${field === rule ? 'limit' : "budget's limit"} on ${termFor(field) ?? field.replaceAll('_', ' ')}`;
}
