import { Button, Group, Table, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import { Hint } from './layout';

const PAGE_ROWS = 25;
const CURSOR = 'before';

interface RowsProps<Row> {
  rows: Row[];
  /** A row's dialog must stay with its row when the list changes under it. */
  id: (row: Row) => string | number;
  /** Each cell by its heading. */
  columns: Record<string, (row: Row) => ReactNode>;
  /** The headings of the columns that are aligned as figures. */
  figures?: string[];
  actions?: (row: Row) => ReactNode;
  /** Says what to do next. */
  empty: ReactNode;
}

export function Rows<Row>({ rows, id, columns, figures = [], actions, empty }: RowsProps<Row>) {
  const { page, pager } = usePage(rows);
  if (rows.length === 0) return <Hint>{empty}</Hint>;
  return (
    <>
      <Frame headings={Object.keys(columns)} figures={figures} withActions={actions !== undefined}>
        {page.map((row) => (
          <Line
            key={id(row)}
            cells={Object.fromEntries(Object.entries(columns).map(([heading, cell]) => [heading, cell(row)]))}
            figures={figures}
            actions={actions && <>{actions(row)}</>}
          />
        ))}
      </Frame>
      {pager}
    </>
  );
}

const classOf = (heading: string, figures: string[]) => (figures.includes(heading) ? 'figure' : undefined);

export function Frame(props: { headings: string[]; figures: string[]; withActions: boolean; children: ReactNode }) {
  return (
    <Table className="rows">
      <Table.Thead>
        <Table.Tr>
          {props.headings.map((heading) => (
            <Table.Th key={heading} className={classOf(heading, props.figures)}>
              {heading}
            </Table.Th>
          ))}
          {props.withActions && <Table.Td />}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>{props.children}</Table.Tbody>
    </Table>
  );
}

export function Line({
  cells,
  figures,
  actions,
}: {
  cells: Record<string, ReactNode>;
  figures: string[];
  actions?: ReactNode;
}) {
  return (
    <Table.Tr>
      {Object.entries(cells).map(([heading, cell]) => (
        <Table.Td key={heading} data-label={heading} className={classOf(heading, figures)}>
          {cell}
        </Table.Td>
      ))}
      {actions && (
        <Table.Td>
          <Group gap={6} justify="flex-end">
            {actions}
          </Group>
        </Table.Td>
      )}
    </Table.Tr>
  );
}

/** A cell with a detail in small print. */
export function TwoLines({ first, second }: { first: ReactNode; second: ReactNode }) {
  return (
    <div>
      {first}
      {second && (
        <Text size="xs" c="dimmed" fw="normal">
          {second}
        </Text>
      )}
    </div>
  );
}

/** Pages a list that is here whole. */
export function usePage<Row>(rows: Row[]) {
  const [asked, setAsked] = useState(0);
  const last = Math.max(0, Math.ceil(rows.length / PAGE_ROWS) - 1);
  const index = Math.min(asked, last);
  const pager = (
    <Pager back={index > 0 && (() => setAsked(index - 1))} on={index < last && (() => setAsked(index + 1))}>
      Page {index + 1} of {last + 1}
    </Pager>
  );
  return { page: rows.slice(index * PAGE_ROWS, (index + 1) * PAGE_ROWS), pager };
}

/** Read from the address itself: on a slow device, the page may not have been drawn since the last change. */
function paramsWithout(...names: string[]): [string, string][] {
  return [...new URLSearchParams(location.search)].filter(([name]) => !names.includes(name));
}

/** Pages a log that the gateway gives out by cursor. The pages before this one are in the address, so Back returns here. */
export function useCursor() {
  const [search, setSearch] = useSearchParams();
  const trail = search.getAll(CURSOR);
  const setTrail = (cursors: string[]) =>
    setSearch([...paramsWithout(CURSOR), ...cursors.map((cursor): [string, string] => [CURSOR, cursor])]);
  const pager = (next: string | null) => (
    <Pager
      back={trail.length > 0 && (() => setTrail(trail.slice(0, -1)))}
      on={next !== null && (() => setTrail([...trail, next]))}
    >
      Page {trail.length + 1}
    </Pager>
  );
  return { query: { before: trail.at(-1), limit: PAGE_ROWS }, pager };
}

/** New values by the filter's name. Empty means none. */
export type FilterChange = Record<string, string | string[]>;

export function withFilters(params: [string, string][], change: FilterChange): URLSearchParams {
  const changed = Object.entries(change).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return new URLSearchParams([
    ...params.filter(([name]) => !(name in change)),
    ...changed.filter(([, value]) => value),
  ]);
}

/** Changes filters in the address, and goes back to the first page. */
export function useSetFilters(): (change: FilterChange) => void {
  const [, setSearch] = useSearchParams();
  return (change) => setSearch(withFilters(paramsWithout(CURSOR), change), { replace: true });
}

/** A filter of a log, kept in the address. Empty means none. */
export function useFilter(name: string): [string, (value: string) => void] {
  const [search] = useSearchParams();
  const set = useSetFilters();
  return [search.get(name) ?? '', (value) => set({ [name]: value })];
}

type Step = false | (() => void);

function Pager({ back, on, children }: { back: Step; on: Step; children: ReactNode }) {
  if (!back && !on) return null;
  return (
    <Group justify="flex-end" gap="xs">
      <Hint>{children}</Hint>
      <Button variant="default" disabled={!back} onClick={back || undefined}>
        Previous
      </Button>
      <Button variant="default" disabled={!on} onClick={on || undefined}>
        Next
      </Button>
    </Group>
  );
}
