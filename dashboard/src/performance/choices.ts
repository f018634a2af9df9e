/** What the performance pages are asked about. It all lives in the address, so a link or Back brings it again. */
import { DateTime } from 'luxon';
import { useSearchParams } from 'react-router';
import { SOURCE_NAMES } from '../../../src/wording/sources';
import type { Schemas } from '../api/client';
import { useSession } from '../api/session';
import { type FilterChange, withFilters } from '../ui/rows';
import { datesOf, isPeriod, type Period } from './periods';

/** Each read asks every terminal for its latest deals. */
export const SLOWLY = { refetchInterval: 30_000 };

const DEFAULT_PERIOD: Period = '30d';
/** These stay as they are from one tab to the next. */
const SHARED = ['account', 'period', 'from', 'to', 'strategy', 'source', 'symbol', 'money'];

const isSource = (text: string): text is Schemas['TradeSource']['kind'] => Object.hasOwn(SOURCE_NAMES, text);
const isDate = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text) && DateTime.fromISO(text).year > 1970;

export function useChoices() {
  const [search] = useSearchParams();
  const given = (name: string) => search.get(name) ?? '';
  const accounts = search.getAll('account');
  const [named, source, from, to] = [given('period'), given('source'), given('from'), given('to')];
  const period = isPeriod(named) ? named : DEFAULT_PERIOD;
  const ownDates = isDate(from) && isDate(to) ? { from, to } : undefined;
  const dates = ownDates ?? datesOf(period, DateTime.local());
  const scope = {
    workspace: useSession().workspace.id,
    accounts: accounts.length > 0 ? accounts : undefined,
    // Whichever is the earlier.
    ...(dates.from <= dates.to ? dates : { from: dates.to, to: dates.from }),
    time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  const filters = {
    strategy: given('strategy') || undefined,
    source: isSource(source) ? source : undefined,
    symbol: given('symbol').toUpperCase() || undefined,
  };
  const shared = [...search].filter(([name]) => SHARED.includes(name));
  return {
    /** Undefined for dates of the person's own. */
    period: ownDates ? undefined : period,
    dates,
    /** The accounts and the period, as the gateway takes them. */
    scope,
    filters,
    /** The query of an address with the same choices, but for `change`. */
    searchWith: (change: FilterChange = {}) => `?${withFilters(shared, change)}`,
  };
}

export type Choices = ReturnType<typeof useChoices>;

export const between = (from: string, to: string): FilterChange => ({ period: '', from, to });
