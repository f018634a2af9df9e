/** The rules around news events, and the currencies by which a symbol meets them. */
import { useAccount } from '../account/context';
import type { Schemas } from '../api/client';
import { Action } from '../ui/form';
import { Hint, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { editedList, saveLimits } from './changes';
import { IMPACTS, windowOf } from './describe';
import { optionsOf, WINDOW_ACTIONS } from './fields';
import { atRowFields } from './times';

type Limits = Schemas['Limits'];
type NewsRule = NonNullable<Limits['news']>[number];

export const CALENDAR_PAGE = '/news';

export function NewsRules({ limits: { news = [] } }: { limits: Limits }) {
  const { account } = useAccount();
  const edit = (change: { added?: NewsRule; removed?: NewsRule }) =>
    saveLimits(account.id, (latest) => ({ news: editedList(latest.news, change) })).catch(atRowFields);
  const add = (
    <Action<NewsRule, unknown>
      label="Add news rule"
      needs="manage"
      fields={[
        { name: 'impact', label: 'Events', options: optionsOf(IMPACTS), required: true },
        { name: 'minutes_before', label: 'Minutes before', kind: 'number', required: true, half: true },
        { name: 'minutes_after', label: 'Minutes after', kind: 'number', required: true, half: true },
        { name: 'action', label: 'Meanwhile', options: optionsOf(WINDOW_ACTIONS), required: true },
      ]}
      initial={{ minutes_before: 5, minutes_after: 5 }}
      send={(added) => edit({ added })}
    >
      It holds for the symbols of an event's currency. While the calendar is out of date, every entry is barred.
    </Action>
  );
  return (
    <Section title="News rules" actions={add}>
      <Rows
        rows={news}
        id={(row) => JSON.stringify(row)}
        empty="None. Trading goes on through news."
        columns={{
          Events: ({ impact }) => IMPACTS[impact],
          When: windowOf,
          Meanwhile: ({ action = 'pull_orders' }) => WINDOW_ACTIONS[action],
        }}
        actions={(row) => (
          <Action label="Remove" title="Remove this news rule" needs="manage" send={() => edit({ removed: row })}>
            {`${IMPACTS[row.impact]}, from ${windowOf(row)}.`}
          </Action>
        )}
      />
      <Hint>
        The events come from <To path={CALENDAR_PAGE}>the calendar</To>.
      </Hint>
    </Section>
  );
}

export function SymbolCurrencies({ limits: { symbol_currencies: bySymbol = {} } }: { limits: Limits }) {
  const { account } = useAccount();
  const set = (symbol: string, currencies?: string[]) =>
    saveLimits(account.id, (latest) => {
      const all = Object.entries(latest.symbol_currencies ?? {}).filter(([name]) => name !== symbol);
      if (currencies) all.push([symbol, currencies]);
      return { symbol_currencies: all.length > 0 ? Object.fromEntries(all) : null };
    });
  const check = (names: unknown) =>
    (names as string[]).every((name) => /^[a-z]{3}$/i.test(name)) ? undefined : 'Write codes such as USD, EUR.';
  const add = (
    <Action<{ symbol: string; currencies: string[] }, unknown>
      label="Set currencies"
      needs="manage"
      fields={[
        { name: 'symbol', label: 'Symbol', kind: 'symbol', accounts: [account.id], required: true },
        { name: 'currencies', label: 'Currencies', kind: 'list', empty: [], check, hint: 'Such as USD, EUR.' },
      ]}
      send={({ symbol, currencies }) => set(symbol, currencies)}
    />
  );
  return (
    <Section title="Currencies of a symbol" actions={add}>
      <Rows
        rows={Object.entries(bySymbol)}
        id={([symbol]) => symbol}
        empty="Each symbol has the currencies that the broker gives it."
        columns={{ Symbol: ([symbol]) => symbol, Currencies: ([, names]) => names.join(', ') || 'None' }}
        actions={([symbol]) => (
          <Action label="Remove" title="Remove these currencies" needs="manage" send={() => set(symbol)}>
            {`${symbol} then has those that the broker gives it.`}
          </Action>
        )}
      />
    </Section>
  );
}
