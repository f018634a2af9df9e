import { type BodyOf, http, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { Profit, State } from '../ui/badges';
import type { Field } from '../ui/fields';
import { Action } from '../ui/form';
import { level } from '../ui/format';
import { Rows } from '../ui/rows';
import { useAccount } from './context';

const LEVELS: Field<'sl' | 'tp'>[] = [
  { name: 'sl', label: 'Stop loss', kind: 'price', half: true, empty: 0, hint: 'Empty removes it.' },
  { name: 'tp', label: 'Take profit', kind: 'price', half: true, empty: 0, hint: 'Empty removes it.' },
];

/** The gateway closes the whole position when asked for more, which would turn a slip of 5 for 0.5 into a full close. */
const lotsToClose = (held: number): Field<'volume'> => ({
  name: 'volume',
  label: 'Lots',
  kind: 'number',
  hint: 'Empty closes all of it.',
  check: (lots) => (Number(lots) > held ? `That is more than the ${held} lots that the position holds.` : undefined),
});

export function Positions({ rows }: { rows: Schemas['PositionView'][] }) {
  const { path, named } = useAccount();
  return (
    <Rows
      rows={rows}
      // A netted position keeps its ticket when it turns round. A dialog that was opened for the old side must go.
      id={({ ticket, type }) => `${ticket} ${type}`}
      empty="No open positions."
      figures={['Lots', 'Opened at', 'Now', 'Stop loss', 'Take profit', 'Profit']}
      columns={{
        Symbol: ({ symbol }) => symbol,
        Side: ({ type }) => <State of={type} />,
        Lots: ({ volume }) => volume,
        'Opened at': ({ price_open }) => price_open,
        Now: ({ price_current }) => price_current,
        'Stop loss': ({ sl }) => level(sl),
        'Take profit': ({ tp }) => level(tp),
        Profit: ({ profit }) => <Profit amount={profit} />,
      }}
      actions={(row) => {
        const position = { ...path, position: row.ticket };
        const what = `${row.type} ${row.volume} ${row.symbol} on ${named}`;
        return (
          <>
            <Action<BodyOf<'set_position_levels'>, unknown>
              label="Modify"
              onlyChanges
              title={`Modify ${what}`}
              needs="trade"
              fields={LEVELS}
              initial={row}
              send={(body) =>
                once(`${path.account} levels ${row.ticket}`, (header) =>
                  http.PATCH('/v1/accounts/{account}/positions/{position}', {
                    params: { path: position, header },
                    body,
                  }),
                )
              }
            />
            <Action<BodyOf<'close_position'>, unknown>
              label="Close"
              title={`Close ${what}`}
              verb="Close position"
              needs="trade"
              fields={[lotsToClose(row.volume)]}
              send={(body) =>
                once(`${path.account} close ${row.ticket}`, (header) =>
                  http.POST('/v1/accounts/{account}/positions/{position}/close', {
                    params: { path: position, header },
                    body,
                  }),
                )
              }
            />
          </>
        );
      }}
    />
  );
}

export function Orders({ rows }: { rows: Schemas['PendingOrderView'][] }) {
  const { path, named } = useAccount();
  return (
    <Rows
      rows={rows}
      id={({ ticket }) => ticket}
      empty="No pending orders."
      figures={['Lots', 'Price', 'Stop loss', 'Take profit']}
      columns={{
        Symbol: ({ symbol }) => symbol,
        Type: ({ type }) => <State of={type ?? 'other'} />,
        Lots: ({ volume_current }) => volume_current,
        Price: ({ price_open }) => price_open,
        'Stop loss': ({ sl }) => level(sl),
        'Take profit': ({ tp }) => level(tp),
      }}
      actions={(row) => {
        const order = { ...path, order: row.ticket };
        const what = `the order for ${row.volume_current} ${row.symbol} on ${named}`;
        return (
          <>
            <Action<BodyOf<'modify_order'>, unknown>
              label="Modify"
              onlyChanges
              title={`Modify ${what}`}
              needs="trade"
              fields={[{ name: 'price', label: 'Price', kind: 'price', required: true }, ...LEVELS]}
              initial={{ ...row, price: row.price_open }}
              send={(body) =>
                once(`${path.account} modify ${row.ticket}`, (header) =>
                  http.PATCH('/v1/accounts/{account}/orders/{order}', { params: { path: order, header }, body }),
                )
              }
            />
            <Action
              label="Cancel"
              title={`Cancel ${what}`}
              verb="Cancel order"
              needs="trade"
              send={() =>
                once(`${path.account} cancel ${row.ticket}`, (header) =>
                  http.DELETE('/v1/accounts/{account}/orders/{order}', { params: { path: order, header } }),
                )
              }
            />
          </>
        );
      }}
    />
  );
}
