import { Alert, Stack } from '@mantine/core';
import { OctagonX } from 'lucide-react';
import { answerOf, at, http, type BodyOf, type Schemas } from '../api/client';
import { useSeat, useWorkspaceQuery } from '../api/seat';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';

type Named = Pick<Schemas['AccountRecord'], 'id' | 'name'>;
type Outcome = Named & { flat: boolean; message: string };

const EFFECT = 'cancels every pending order, closes every position, and refuses new entries until it is lifted.';

type How = BodyOf<'engage_kill_switch'>;
const LOCK: Fields<How> = [
  { name: 'lock', label: 'Lock it, so that no AI app or program can lift it', kind: 'switch' },
];

/** One account's trouble must not keep the others from being stopped. */
async function engage(accounts: Named[], body: How): Promise<{ data: Outcome[] }> {
  const outcomes = accounts.map(async ({ id, name }) => {
    const { flat, message } = await answerOf(
      http.POST('/v1/accounts/{account}/kill-switch', { ...at({ account: id }), body }),
    ).catch((error: unknown) => ({ flat: false, message: error instanceof Error ? error.message : '' }));
    return { id, name, flat, message };
  });
  return { data: await Promise.all(outcomes) };
}

function report(outcomes: Outcome[]) {
  return (
    <Stack gap="xs">
      {outcomes.length === 0 && 'This workspace has no accounts.'}
      {outcomes
        .toSorted((a, b) => Number(a.flat) - Number(b.flat))
        .map(({ id, name, flat, message }) => (
          <Alert key={id} color={flat ? 'teal' : 'red'} title={`${name}: ${flat ? 'flat' : 'not known to be flat'}`}>
            {message}
          </Alert>
        ))}
    </Stack>
  );
}

export function KillAll() {
  const { workspace } = useSeat();
  const inWorkspace = useWorkspaceQuery();
  return (
    <Action
      label="Kill all"
      title={`Stop every account of ${workspace.name}`}
      verb="Close everything"
      needs="trade"
      color="red"
      button={{ variant: 'filled', leftSection: <OctagonX size={15} /> }}
      send={async (how: How) => engage(await answerOf(http.GET('/v1/accounts', inWorkspace)), how)}
      fields={LOCK}
      initial={{ lock: true }}
      result={report}
    >
      {`On each account, the kill switch ${EFFECT}`}
    </Action>
  );
}

export function KillSwitch({ account }: { account: Named & { kill_switch: Schemas['KillSwitchView'] } }) {
  return (
    <>
      {account.kill_switch.engaged && (
        <Action
          label="Lift"
          title={`Lift the kill switch of ${account.name}`}
          needs="trade"
          send={() => http.DELETE('/v1/accounts/{account}/kill-switch', at({ account: account.id }))}
        >
          Alerts, AI apps and programs can open positions again.
        </Action>
      )}
      <Action
        label="Kill switch"
        title={`Stop ${account.name}`}
        verb="Close everything"
        needs="trade"
        color="red"
        send={(how: How) => engage([account], how)}
        fields={LOCK}
        initial={{ lock: true }}
        result={report}
      >
        {`The kill switch ${EFFECT}`}
      </Action>
    </>
  );
}
