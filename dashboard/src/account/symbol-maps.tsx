import { api, at, type BodyOf, http } from '../api/client';
import { Action } from '../ui/form';
import { Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';

export function SymbolMaps() {
  const { here, path } = useAccount();
  const maps = api.useQuery('get', '/v1/accounts/{account}/symbol-maps', here);
  const add = (
    <Action<BodyOf<'set_symbol_map'> & { from: string }, { warnings: string[] }>
      label="Add map"
      needs="manage"
      fields={[
        { name: 'from', label: 'Name in alerts', required: true, half: true },
        { name: 'to', label: "Broker's name", required: true, half: true },
        { name: 'pipSize', label: 'Pip size', kind: 'number', hint: 'Only if the usual one is wrong for this symbol.' },
      ]}
      send={({ from, ...body }) =>
        http.PUT('/v1/accounts/{account}/symbol-maps/{from}', { ...at({ ...path, from }), body })
      }
      result={({ warnings }) => (
        <>
          <Hint>Saved.</Hint>
          <Warnings texts={warnings} />
        </>
      )}
    />
  );
  return (
    <Section title="Symbol maps" actions={add}>
      <Loaded query={maps}>
        {(rows) => (
          <Rows
            rows={rows}
            id={({ from }) => from}
            empty="None. Add one when an alert's symbol, such as US100, has another name at this broker."
            columns={{
              'Name in alerts': ({ from }) => from,
              "Broker's name": ({ to }) => to,
              'Pip size': ({ pipSize }) => pipSize ?? 'usual',
            }}
            actions={({ from }) => (
              <Action
                label="Delete"
                title={`Delete the map of ${from}`}
                needs="manage"
                color="red"
                send={() => http.DELETE('/v1/accounts/{account}/symbol-maps/{from}', at({ ...path, from }))}
              />
            )}
          />
        )}
      </Loaded>
    </Section>
  );
}
