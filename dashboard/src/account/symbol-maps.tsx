import { Alert, Box, Group, Stack } from '@mantine/core';
import { useSearchParams } from 'react-router';
import { mapName } from '../../../src/execution/instructions/chart-name';
import type { Cure } from '../../../src/wording/cures';
import { api, at, type BodyOf, http, type Schemas } from '../api/client';
import { useMay } from '../api/session';
import { wayBackIn } from '../hooks/way-back';
import { CureButton } from '../ui/failure';
import type { Fields, Typed } from '../ui/fields';
import { Action, Form } from '../ui/form';
import { Hint, Loaded, Section, Warnings } from '../ui/layout';
import { Rows } from '../ui/rows';
import { useAccount } from './context';

type SymbolMap = Schemas['SymbolMap'];
type NewMap = BodyOf<'set_symbol_map'> & { from: string };
type Saved = SymbolMap & { warnings: string[] };

export function SymbolMaps() {
  const { here, path } = useAccount();
  const maps = api.useQuery('get', '/v1/accounts/{account}/symbol-maps', here);
  // An alert whose symbol the broker lacks leads here with that name.
  const [search] = useSearchParams();
  const wanted = search.get('from');
  const mayManage = useMay('manage');
  const { fields, save, adding } = useMapForm(maps.data ?? []);
  return (
    <>
      {wanted && mayManage && (
        <Section
          title={`Map ${wanted}`}
          hint="Pick the broker's name for it. An alert that was refused trades only if you resend it."
        >
          <Box maw={560}>
            <Form<NewMap, Saved>
              key={wanted}
              verb="Save map"
              initial={{ from: wanted }}
              {...adding}
              result={(map) => showSaved(map, wayBackIn(search))}
            />
          </Box>
        </Section>
      )}
      <Section title="Symbol maps" actions={<Action<NewMap, Saved> label="Add map" needs="manage" {...adding} />}>
        <Loaded query={maps}>
          {(rows) => (
            <Rows
              rows={rows}
              id={({ from }) => from}
              empty="None. Add one when an alert's symbol, such as US100, has another name at this broker."
              columns={{
                'Name in alerts': ({ from }) => from,
                "Broker's name": ({ to }) => to,
                'Pip size': ({ pipSize }) => pipSize ?? 'The usual',
              }}
              actions={(map) => (
                <>
                  <Action<NewMap, Saved>
                    label="Edit"
                    title={`The map of ${map.from}`}
                    verb="Save"
                    needs="manage"
                    fields={fields}
                    initial={map}
                    send={(body) => save({ ...body, from: map.from, replace: true })}
                    result={showSaved}
                  />
                  <Action
                    label="Delete"
                    title={`Delete the map of ${map.from}`}
                    needs="manage"
                    color="red"
                    send={() =>
                      http.DELETE('/v1/accounts/{account}/symbol-maps/{from}', at({ ...path, from: map.from }))
                    }
                  >
                    Exits still find the positions that were opened through it.
                  </Action>
                </>
              )}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}

/** Adding replaces a map only if asked to. The gateway checks that, since the list here can be out of date. */
function useMapForm(maps: SymbolMap[]) {
  const { path } = useAccount();
  const save = ({ from, ...body }: NewMap) =>
    http.PUT('/v1/accounts/{account}/symbol-maps/{from}', { ...at({ ...path, from }), body });
  const earlier = ({ from }: Typed) => maps.find((map) => map.from === mapName(String(from).trim()));
  const fields: Fields<NewMap> = [
    { name: 'to', label: "Broker's name", kind: 'symbol', accounts: [path.account], required: true },
    { name: 'pipSize', label: 'Pip size', kind: 'number', hint: 'Only if the usual one is wrong for this symbol.' },
  ];
  const addingFields: Fields<NewMap> = [
    { name: 'from', label: 'Name in alerts', required: true },
    ...fields,
    {
      name: 'replace',
      label: 'Replace its present map',
      kind: 'switch',
      when: (typed) => earlier(typed) !== undefined,
    },
  ];
  const adding = {
    fields: addingFields,
    send: (body: NewMap) => save({ ...body, replace: body.replace === true }),
    result: showSaved,
    footer: (_: unknown, typed: Typed) => {
      const map = earlier(typed);
      return map && <Alert color="yellow">{`At present ${map.from} trades ${map.to}, for every hook.`}</Alert>;
    },
  };
  return { fields, save, adding };
}

function showSaved({ from, to, warnings }: Saved, next?: Cure) {
  return (
    <Stack gap="sm">
      <Hint>{`Saved. Alerts for ${from} trade ${to}.`}</Hint>
      <Warnings texts={warnings} />
      {next && (
        <Group>
          <CureButton cure={next} />
        </Group>
      )}
    </Stack>
  );
}
