/** An answer is written for a model. This says the same to a person. */
import { capitalized, partsForPerson, textOfPart } from '../../../src/wording/for-person';
import { hasName, nounFor } from '../../../src/wording/ids';
import type { Schemas } from '../api/client';
import { badge } from './elements';
import { host } from './host';

const MAX_DECIMALS = 8;

/** In the zone that the chat app names, or else the browser's. */
export function timeInWords(time: Date | string): string {
  const parts = { day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit', timeZoneName: 'short' } as const;
  try {
    return new Date(time).toLocaleString('en-GB', { ...parts, timeZone: host.context.timeZone });
  } catch {
    // The browser does not know the app's zone. The text names the one that it used.
    return new Date(time).toLocaleString('en-GB', parts);
  }
}

export const dayInWords = (time: string, timeZone = 'UTC') =>
  new Date(time).toLocaleDateString('en-GB', { dateStyle: 'medium', timeZone });

/** A view knows only the names in its answer. Anything else is called by its kind, such as "a hook". */
export function sentence(message: string, known: readonly { id: string; name: string }[] = []): string {
  const names = new Map(known.map(({ id, name }) => [id, { name, gone: false }]));
  const parts = partsForPerson(message).map((part) => {
    if (part.kind !== 'id' || !hasName(part.id) || names.has(part.id)) return textOfPart(part, names, timeInWords);
    const phrase = nounFor(part.id).replace(/^[aeiou]?/, (vowel) => (vowel ? `an ${vowel}` : 'a '));
    return part.beginsSentence ? capitalized(phrase) : phrase;
  });
  return parts.join('');
}

/** An answer does not say how many decimals a symbol has, so its prices get as many as the longest of them. */
export function priceWriter(prices: (number | null)[]): (price: number) => string {
  const decimalsOf = (price: number | null) => (price ?? 0).toFixed(MAX_DECIMALS).replace(/^\d*\.|0+$/g, '').length;
  const decimals = Math.max(0, ...prices.map(decimalsOf));
  return (price) => price.toFixed(decimals);
}

export function moneyBadge(kind: Schemas['AccountSummary']['money']) {
  if (kind === 'real') return badge('bad', 'Real money');
  return kind === 'unknown' ? badge('bad', 'Maybe real money') : badge('plain', capitalized(kind));
}
