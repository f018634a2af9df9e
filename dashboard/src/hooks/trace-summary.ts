/** Picks from a delivery's trace the lines that say what was done. */
import { capitalized } from '../../../src/wording/for-person';

type Trace = readonly { text: string }[];

const MAX_TRADES_SHOWN = 5;

/** Each trade with its result. A long run of retries keeps its last few. */
export function tradesIn(trace: Trace): string[] {
  const trades = new Map<string, string>();
  for (const { text } of trace) {
    const [, planned, what = ''] = /^Step (\d+): (.*)$/s.exec(text) ?? [];
    const [, ended = '', result = ''] = /^Step (\d+), req_\w+: (.*)$/s.exec(text) ?? [];
    const asked = trades.get(ended);
    if (planned) trades.set(planned, capitalized(what));
    else if (asked) trades.set(ended, `${asked} ${capitalized(result)}`);
    else if (/^(Would|Changed) /.test(text)) trades.set(text, text);
  }
  return [...trades.values()].slice(-MAX_TRADES_SHOWN);
}

/** An entry that is tried again notes its rules again, so the last of each counts. */
export function stopRulesIn(trace: Trace): string[] {
  return ['Trailing stop:', 'Break-even:', 'Closing time:'].flatMap(
    (rule) => trace.findLast(({ text }) => text.startsWith(rule))?.text ?? [],
  );
}
