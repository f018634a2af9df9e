/** What the files that word the audit log's actions have in common. */
import { isRecord } from '../../platform/api/validate.js';
import { capitalized } from '../../wording/for-person.js';
import { termFor } from '../../wording/terms.js';

export const OUTCOMES = ['done', 'partial', 'pending', 'unknown', 'refused', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Naming {
  /** What the entry is about, such as `the hook "Breakout"`. */
  subject: string;
  /** Whether the actor is the subject, as when a person changes their own password. */
  isOwn: boolean;
  /** The same for an id in the details. */
  named: (id: string) => string;
}

export interface Deed {
  /** The sentence after its actor, without the full stop. */
  did: string;
  /** Left out, it is `done`. */
  outcome?: Outcome;
  /** The reason for the outcome, or the settings that were chosen. */
  note?: string;
}

/** Each wording names the details that it reads. An entry of an earlier version may lack any that is optional. */
export type Wording = (details: never, naming: Naming) => Deed | string;
export type Wordings = Record<string, Wording>;

const LIST = new Intl.ListFormat('en-GB');

export const listed = (items: readonly string[]) => LIST.format(items);

/** `max_spread_points` and `maxSpreadPoints` both become "max spread points". */
export const words = (code: string) => code.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();

const MOST_ACCOUNTS_NAMED = 3;

export function accountsIn(ids: readonly string[], { named }: Naming): string {
  const others = ids.length - MOST_ACCOUNTS_NAMED;
  return listed([...ids.slice(0, MOST_ACCOUNTS_NAMED).map(named), ...(others > 0 ? [`${others} more`] : [])]);
}

/** The parts that are given, as a note. */
export function noteOf(...parts: (string | false | null | undefined)[]): string | undefined {
  const given = parts.filter(Boolean).join('; ');
  return given ? `${capitalized(given)}.` : undefined;
}

/** Settings of any depth, each after its label or, without one, its name in words. */
export function settingsIn(settings: object, labels: Record<string, string> = {}): string[] {
  const valueOf = (value: unknown): string => {
    if (typeof value === 'boolean') return value ? 'yes' : 'no';
    if (typeof value === 'string' || typeof value === 'number') return String(value);
    if (Array.isArray(value)) return value.map(valueOf).join(', ') || 'none';
    const parts = isRecord(value) ? Object.entries(value).map(([name, inner]) => partOf(name, inner)) : [];
    return parts.join(', ') || 'none';
  };
  const labelOf = (name: string) => labels[name] ?? termFor(name) ?? words(name);
  const partOf = (name: string, value: unknown) =>
    name === 'percent' ? `${valueOf(value)}%` : `${labelOf(name)} ${valueOf(value)}`;
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${labelOf(name)}: ${valueOf(value)}`);
}
