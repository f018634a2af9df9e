/** Which candles show a trade. Pure. */

export const TIMEFRAMES = [
  { name: 'M1', label: '1 minute', seconds: 60 },
  { name: 'M5', label: '5 minutes', seconds: 300 },
  { name: 'M15', label: '15 minutes', seconds: 900 },
  { name: 'H1', label: '1 hour', seconds: 3600 },
  { name: 'H4', label: '4 hours', seconds: 14_400 },
  { name: 'D1', label: '1 day', seconds: 86_400 },
] as const;

const CANDLES_BEFORE = 30;
const CANDLES_AFTER = 15;
/** How many candles the trade itself covers: at first, and at most. */
const USUAL_CANDLES = 60;
const MAX_CANDLES = 1000;

interface Lifetime {
  lastedS: number;
  /** On the broker's clock. Undefined while it is open. */
  endedS: number | undefined;
}

/** It counts back from the end, so that a weekend in between leaves no part of the trade out. */
export function chartWindow({ lastedS, endedS }: Lifetime, wanted: string) {
  const within = (candles: number) =>
    TIMEFRAMES.filter(({ name, seconds }) => lastedS / seconds <= candles || name === 'D1');
  const offered = within(MAX_CANDLES);
  const { name, seconds } = offered.find((each) => each.name === wanted) ?? within(USUAL_CANDLES)[0] ?? TIMEFRAMES[5];
  const covered = Math.min(Math.ceil(Math.max(0, lastedS) / seconds), MAX_CANDLES);
  const to = endedS === undefined ? undefined : String(endedS + CANDLES_AFTER * seconds);
  return { offered, query: { timeframe: name, to, limit: CANDLES_BEFORE + covered + CANDLES_AFTER } };
}

/** `aheadMs` is the broker's clock less the browser's. */
export function clockInWords(aheadMs: number): string {
  const hours = Math.round(aheadMs / 900_000) / 4;
  if (hours === 0) return "The chart is on the broker's clock, which agrees with yours.";
  return `The chart is on the broker's clock, ${Math.abs(hours)} h ${hours > 0 ? 'ahead of' : 'behind'} yours.`;
}
