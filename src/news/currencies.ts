const ISO_CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

/** What brokers and calendars write for a currency's offshore form, or for its cents. */
const OTHER_CODES = new Map([
  ['CNH', 'CNY'],
  ['RMB', 'CNY'],
  ['GBX', 'GBP'],
  ['USC', 'USD'],
  ['USX', 'USD'],
  ['RUR', 'RUB'],
]);

/** The ISO code of a country's currency. Metals and coins have no news of their own, and give undefined. */
export function currencyNamed(text: string): string | undefined {
  const typed = text.trim().toUpperCase();
  const code = OTHER_CODES.get(typed) ?? typed;
  return ISO_CURRENCIES.has(code) && !code.startsWith('X') ? code : undefined;
}
