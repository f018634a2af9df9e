/** The view of get_overview: what needs attention, and each account with its gauges and what is open. */
import { capitalized, counted } from '../../../src/wording/for-person';
import { termFor } from '../../../src/wording/terms';
import type { Schemas } from '../api/client';
import { money, words } from '../ui/format';
import { el, facts, gauge, hint, notice, profit, row, titled } from './elements';
import { firstOf, show } from './view';
import { moneyBadge, priceWriter, sentence, timeInWords } from './words';

type Summary = Schemas['Summary'];
type Account = Schemas['AccountSummary'];
type Say = (message: string) => string;

const IN_MONEY = ['daily_loss', 'max_drawdown', 'max_open_risk', 'max_risk', 'max_daily_loss'];

function overview({ now, attention, attention_not_shown: unseen, budgets = [], accounts, next }: Summary) {
  const say: Say = (message) => sentence(message, accounts);
  const mayBeReal = ({ money: kind }: Account) => Number(kind === 'real' || kind === 'unknown');
  const shown = firstOf(
    accounts.toSorted((a, b) => mayBeReal(b) - mayBeReal(a)),
    3,
  );
  return [
    row(el('h1', '', 'Overview'), hint(timeInWords(now))),
    firstOf(attention, 2).map(({ severity, title, message, account, times }) => {
      const heading = [title, accounts.find(({ id }) => id === account)?.name, times && counted(times, 'time')];
      const tone = severity === 'urgent' ? 'bad' : 'warning';
      return notice(tone, el('strong', '', heading.filter(Boolean).join(' · ')), el('p', '', say(message)));
    }),
    more(attention.length + (unseen ?? 0) - firstOf(attention, 2).length, 'to look at'),
    accounts.length === 0 && el('p', '', 'There is no account yet. Add one in the dashboard.'),
    shown.map((account) => accountSection(account, say)),
    more(accounts.length - shown.length, 'of your accounts'),
    next !== null && hint('There are further accounts. Ask for them in the chat.'),
    budgets.map((budget) => budgetSection(budget, say)),
  ];
}

const more = (count: number, what: string) => count > 0 && hint(`And ${count} more ${what}.`);

function accountSection(account: Account, say: Say) {
  const { name, currency, stale, as_of: asOf, day, open_risk: risk, guard, warnings = [] } = account;
  return el(
    'section',
    '',
    row(el('h2', '', name), moneyBadge(account.money)),
    stale && notice('warning', say(stale), asOf && ` The figures are from ${timeInWords(asOf)}.`),
    barred(account.entries_barred_by, say),
    facts({
      Equity: money(account.equity, currency),
      Balance: money(account.balance),
      ...(day && (day.result === null ? { 'Closed today': profit(day.closed) } : { Today: profit(day.result) })),
      'Open risk': risk === 'unlimited' ? el('span', 'loss', 'Unlimited') : risk !== null && money(risk),
    }),
    gauges(account.room, account.limits, currency),
    guard && hint(say(guard)),
    warnings.map((warning) => notice('warning', say(warning))),
    holdings(account, say),
  );
}

const barred = (reasons: string[] | undefined, say: Say) =>
  reasons && notice('bad', el('strong', '', 'No new trades. '), reasons.map(say).join(' '));

function gauges(room: Record<string, number> = {}, limits: Record<string, unknown> = {}, currency?: string | null) {
  const all = Object.entries(room).flatMap(([rule, left]) => {
    const limit = limits[rule];
    if (typeof limit !== 'number') return [];
    // A day's profit adds to the room, which can then be more than the limit.
    const of = left > limit ? 'left, limit' : 'left of';
    const text = IN_MONEY.includes(rule) ? `${money(left)} ${of} ${money(limit, currency)}` : `${left} ${of} ${limit}`;
    return gauge(capitalized(termFor(rule) ?? words(rule)), left, limit, text);
  });
  return all.length > 0 && el('div', 'columns', all);
}

function holdings({ positions, orders, triggers, not_shown: unseen = {} }: Account, say: Say) {
  const list = <Item>(title: string, items: Item[], leftOut = 0, draw: (item: Item) => HTMLElement) => {
    const shown = firstOf(items.toReversed(), 3).map(draw);
    return shown.length > 0 && titled(title, [shown, more(items.length + leftOut - shown.length, title.toLowerCase())]);
  };
  return [
    positions?.length === 0 && orders?.length === 0 && hint('Nothing is open.'),
    list('Positions', positions ?? [], unseen.positions, (position) =>
      holding(position.side, position.entry, position, profit(position.profit), say),
    ),
    list('Pending orders', orders ?? [], unseen.orders, (order) =>
      holding(order.type ?? 'order', order.price, order, order.pulled ? 'Off for now' : '', say),
    ),
    list('Triggers', triggers, unseen.triggers, ({ summary }) => el('p', '', say(summary))),
  ];
}

type Held = Pick<NonNullable<Account['orders']>[number], 'symbol' | 'lots' | 'price' | 'sl' | 'tp' | 'plan'>;

function holding(type: string, at: number, held: Held, figure: HTMLElement | string, say: Say) {
  const { symbol, lots, price, sl, tp, plan } = held;
  const write = priceWriter([at, price, sl, tp]);
  return el(
    'div',
    '',
    row(`${capitalized(words(type))} ${lots} ${symbol} at ${write(at)}`, figure),
    hint(
      sl === null ? el('span', 'loss', 'No stop') : `Stop ${write(sl)}`,
      tp !== null && ` · Target ${write(tp)}`,
      plan && ` · ${say(plan)}`,
    ),
  );
}

function budgetSection({ limits, left, entries_barred_by: bars }: NonNullable<Summary['budgets']>[number], say: Say) {
  const parts = [
    barred(bars, say),
    left ? gauges(left, limits, limits.currency) : hint('What is left of it could not be measured just now.'),
  ];
  return parts.some(Boolean) && el('section', '', el('h2', '', "This chat app's budget"), parts);
}

show({
  isAnswer: (body): body is Summary => 'accounts' in body,
  draw: overview,
  unanswered: 'The overview did not reach this view.',
});
