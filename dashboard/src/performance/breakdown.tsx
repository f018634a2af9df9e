import { SegmentedControl, Stack } from '@mantine/core';
import { capitalized } from '../../../src/wording/for-person';
import { SOURCE_NAMES } from '../../../src/wording/sources';
import type { Schemas } from '../api/client';
import { Profit } from '../ui/badges';
import { money } from '../ui/format';
import { Hint, Section, To } from '../ui/layout';
import { type FilterChange, Rows, useFilter } from '../ui/rows';
import { hourInWords, inR, percent, ratio } from './words';

type Report = Schemas['PerformanceReport'];
/** `value` stands for the row in a filter of the trades. */
type Row = Omit<Report['by_day'][number], 'day'> & { name: string; value: string };

const ROWS_BY = {
  strategy: ({ by_strategy }) => by_strategy.map((row) => ({ ...row, value: row.strategy })),
  source: ({ by_source }) => by_source.map((row) => ({ ...row, name: SOURCE_NAMES[row.source], value: row.source })),
  symbol: ({ by_symbol }) => by_symbol.map((row) => ({ ...row, name: row.symbol, value: row.symbol })),
  hour: ({ by_hour }) => by_hour.map((row) => ({ ...row, name: hourInWords(row.hour), value: String(row.hour) })),
} satisfies Record<string, (report: Report) => Row[]>;
const HEADINGS = Object.keys(ROWS_BY) as (keyof typeof ROWS_BY)[];

const FIGURES = {
  Net: ({ net }: Row) => <Profit amount={net} />,
  Trades: ({ trades }: Row) => trades,
  'Win rate': ({ win_rate }: Row) => percent(win_rate),
  'Average trade': ({ expectancy }: Row) => <Profit amount={expectancy} />,
  'Average R': ({ average_r }: Row) => inR(average_r),
  'Profit factor': ({ profit_factor }: Row) => ratio(profit_factor),
  Drawdown: ({ max_drawdown }: Row) => money(max_drawdown),
};

export function Breakdown({ report, tradesPath }: { report: Report; tradesPath: (change: FilterChange) => string }) {
  const [named, setBy] = useFilter('by');
  const by = HEADINGS.find((each) => each === named) ?? 'strategy';
  const headings = HEADINGS.map((value) => ({ value, label: capitalized(value) }));
  return (
    <Section
      title="Where it came from"
      actions={<SegmentedControl aria-label="Results by" value={by} data={headings} onChange={setBy} />}
    >
      <Stack gap="sm" className="brief-rows">
        <Rows<Row>
          key={by}
          rows={ROWS_BY[by](report)}
          id={({ value }) => value}
          empty="Only the broker's charges were booked in this period."
          figures={Object.keys(FIGURES)}
          columns={{
            [capitalized(by)]: ({ name, value }) => <To path={tradesPath({ [by]: value })}>{name}</To>,
            ...FIGURES,
          }}
        />
      </Stack>
      {by === 'hour' && <Hint>By the hour in which a trade opened, on your clock.</Hint>}
    </Section>
  );
}
