/** An exit plan in a trader's words. */
import type { DistanceUnit } from '../trading/levels.js';
import { counted, inUtc } from './for-person.js';

/** The rules as the API gives them. A unit that is left out is pips. */
export interface ShownPlan {
  trailing: { distance: number; unit?: DistanceUnit; start?: number; start_unit?: DistanceUnit } | null;
  break_even: { trigger: number; trigger_unit?: DistanceUnit; offset?: number; done?: boolean } | null;
  ladder: readonly { price: number; part: number; done?: boolean }[];
  close_at: string | null;
  waits?: readonly { reason: keyof typeof WAITS; until: string }[];
}

const WAITS = {
  min_hold_seconds: (until: string) => `Takes no profit until ${until}, for the least holding time`,
  news: (until: string) => `Takes no profit and moves no stop until ${until}, because of a news event`,
  max_requests_per_day: (until: string) => `Its stop waits until ${until}, to keep within the day's requests`,
};

/** How a page writes a price of this symbol, and a time in its reader's zone. */
interface Writers {
  price?: (price: number) => string;
  time?: (time: Date) => string;
}

/** A short phrase for each rule, such as "Trails by 20 pips from +30 pips". */
export function planInWords(plan: ShownPlan, { price = String, time = inUtc }: Writers = {}): string[] {
  const span = (value: number, unit?: DistanceUnit) =>
    unit === 'distance' ? price(value) : distanceInWords(value, unit);
  const phrases: string[] = [];
  if (plan.trailing) {
    const { distance, unit, start, start_unit } = plan.trailing;
    phrases.push(`Trails by ${span(distance, unit)}${start ? ` from +${span(start, start_unit)}` : ''}`);
  }
  if (plan.break_even?.done) phrases.push('The stop is at break-even or better');
  else if (plan.break_even) {
    const { trigger, trigger_unit, offset } = plan.break_even;
    const when = trigger ? `at +${span(trigger, trigger_unit)}` : 'as soon as possible';
    phrases.push(`Break-even ${when}${offset ? `, keeping ${span(offset)}` : ''}`);
  }
  phrases.push(
    ...plan.ladder.map((rung) => `${rung.done ? 'Has closed' : 'Closes'} ${rung.part}% at ${price(rung.price)}`),
  );
  if (plan.close_at) phrases.push(`Closes at ${time(new Date(plan.close_at))}`);
  phrases.push(...(plan.waits ?? []).map(({ reason, until }) => WAITS[reason](time(new Date(until)))));
  return phrases;
}

export function distanceInWords(value: number | string, unit: DistanceUnit | 'r' = 'pips'): string {
  if (unit === 'pips' || unit === 'points') return counted(value, unit === 'pips' ? 'pip' : 'point');
  return `${value}${{ percent: '%', r: 'R', distance: '' }[unit]}`;
}
