/** TradingView's placeholders, each with the kind of value that it puts in their place. */

const PLACEHOLDER = /\{\{[^{}]*\}\}/g;
const PLOT = /^plot(?:_1?\d|\("[^"\\]+"\))$/;
const PRICES = ['open', 'high', 'low', 'close', 'strategy.order.price'];
// prettier-ignore
const CONTRACTS = [
  'strategy.order.contracts', 'strategy.position_size', 'strategy.market_position_size',
  'strategy.prev_market_position_size',
];
/** A number that every numeric field takes. */
export const NUMBER = '1';

const SAMPLES = new Map([
  ...[...PRICES, ...CONTRACTS, 'volume'].map((name) => [name, NUMBER] as const),
  ...Object.entries({
    ticker: 'EURUSD',
    exchange: 'FX',
    interval: '60',
    time: '2027-03-02T09:00:00Z',
    timenow: '2027-03-02T10:00:00Z',
    'syminfo.currency': 'USD',
    'syminfo.basecurrency': 'EUR',
    'strategy.order.action': 'buy',
    'strategy.order.id': 'text',
    'strategy.order.comment': NUMBER,
    'strategy.order.alert_message': NUMBER,
    // A flip is an entry, which is read more strictly than an exit.
    'strategy.market_position': 'long',
    'strategy.prev_market_position': 'short',
  }),
]);

export function placeholdersIn(text: string): string[] {
  return (text.match(PLACEHOLDER) ?? []).map((placeholder) => placeholder.slice(2, -2));
}

export const isPlot = (name: string) => PLOT.test(name);
export const isPrice = (name: string) => PRICES.includes(name);
export const isContracts = (name: string) => CONTRACTS.includes(name);

/** Nothing for one that TradingView leaves as it is in this kind of alert. */
export function sampleOf(name: string, inStrategy: boolean): string | undefined {
  if (name.startsWith('strategy.') && !inStrategy) return undefined;
  return isPlot(name) ? NUMBER : SAMPLES.get(name);
}

export function fillWithSamples(template: string, inStrategy: boolean): string {
  return template.replace(PLACEHOLDER, (placeholder) => sampleOf(placeholder.slice(2, -2), inStrategy) ?? placeholder);
}

/** JSON, but for the quotes of {{plot("Title")}}: TradingView would not know the placeholder with them escaped. */
export function toTemplate(fields: object): string {
  return JSON.stringify(fields).replace(/\{\{plot\(\\"([^"\\{}]+)\\"\)\}\}/g, '{{plot("$1")}}');
}
