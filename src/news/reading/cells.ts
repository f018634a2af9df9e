/** An event's currency, impact and title, as calendars write them. */
import { ALL_CURRENCIES, type EventImpact } from '../calendar.js';
import { currencyNamed } from '../currencies.js';

export const MAX_TITLE_LENGTH = 120;
const MAX_SHOWN_LENGTH = 40;

/** No numbers: 1 is the lowest impact in some calendars, and the highest in others. */
const IMPACT_WORDS: [EventImpact, RegExp][] = [
  ['high', /^(high|red)\b/i],
  ['medium', /^(medium|med|moderate|orange)\b/i],
  ['low', /^(low|yellow)\b/i],
  ['holiday', /^(holiday|bank holiday|non.?economic|none|gr[ae]y)\b/i],
];

export function readImpact(text: string): EventImpact | undefined {
  return IMPACT_WORDS.find(([, words]) => words.test(text))?.[0];
}

export function readCurrency(text: string): string | undefined {
  return text.toUpperCase() === ALL_CURRENCIES ? ALL_CURRENCIES : currencyNamed(text);
}

/** One line, without the characters that cannot be seen, but for the one that joins emoji. */
export function tidy(text: string): string {
  return text
    .replace(/(?!\u200d)\p{Cf}|\p{Cs}/gu, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

const cut = (text: string, length: number) => Array.from(text).slice(0, length).join('').trimEnd();

export const readTitle = (text: string) => cut(text, MAX_TITLE_LENGTH);

/** A cell as a refusal quotes it. */
export const shown = (text: string) => `"${cut(text, MAX_SHOWN_LENGTH).replace(/["`]/g, "'")}"`;
