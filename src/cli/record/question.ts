/** What the commands that ask the record have in common. */
import type { Zone } from 'luxon';
import { Clock } from '../../clock/clock.js';
import type { Report } from '../../record/performance/performance.dto.js';
import type { Gap } from '../../record/record.dto.js';
import { findAccount } from '../accounts/find.js';
import type { Operator } from '../runtime/operator.js';
import { printable, tell, type OutputOptions } from '../runtime/output.js';
import { readTime, readZone, timeIn, zoneName } from './times.js';

const MAX_NAMES_SHOWN = 10;

export type QuestionFlags = OutputOptions &
  Partial<Record<'from' | 'to' | 'timeZone' | 'symbol' | 'source' | 'strategy' | 'workspace', string>>;

/** The fields of a call, but for its source. It links to the hosts, so that the record can catch up. */
export async function questionOf(operator: Operator, named: string[], flags: QuestionFlags) {
  const { workspace, symbol, strategy } = flags;
  const zone = readZone(flags.timeZone);
  const [from, to] = (['from', 'to'] as const).map((end) => {
    const typed = flags[end];
    return typed === undefined ? undefined : readTime(`--${end}`, typed, zone, Clock.nowMs());
  });
  const found = await Promise.all(named.map((name) => findAccount(operator, name, workspace)));
  const hosts = found.length > 0 ? found.map(({ host }) => host) : [undefined];
  for (const host of new Set(hosts)) await operator.reachHosts(host);
  const accounts = found.length > 0 ? found.map(({ id }) => id) : undefined;
  return { zone, fields: { workspace, accounts, from, to, time_zone: zoneName(zone), symbol, strategy } };
}

export function tellGaps({ json }: OutputOptions, gaps: readonly Gap[] = []): void {
  if (!json) for (const { message } of gaps) tell(message);
}

export function periodText({ from_utc, to_utc }: { from_utc: string; to_utc: string }, zone: Zone): string {
  return `From ${timeIn(zone)(from_utc)} to ${timeIn(zone)(to_utc)} (${zone.name})`;
}

export function moneyHeading({ money, currency, accounts }: Pick<Report, 'money' | 'currency' | 'accounts'>): string {
  const names = accounts.slice(0, MAX_NAMES_SHOWN).map(({ name }) => name);
  const more = accounts.length > names.length ? ` and ${accounts.length - names.length} more` : '';
  return printable(`${currency ?? ''}, ${money ?? ''} money: ${names.join(', ')}${more}`);
}
