import { Alert, Stack } from '@mantine/core';
import { OctagonX } from 'lucide-react';
import { answerOf, at, http, type BodyOf, type Schemas } from '../api/client';
import type { KnownWorkspace } from '../api/last-workspace';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { Sentence } from '../ui/sentence';
import { Lift } from './lift';

type Named = Pick<Schemas['AccountRecord'], 'id' | 'name'>;
interface Outcome {
  account: string;
  name: string;
  flat: boolean;
  message: string;
}

const EFFECT =
  'cancels every pending order and every trigger that would open a trade, closes every position, and refuses new entries until it is lifted.';

type How = BodyOf<'engage_kill_switch'>;
const LOCK: Fields<How> = [
  { name: 'lock', label: 'Lock it, so that no AI app or program can lift it', kind: 'switch' },
];

async function engage({ id, name }: Named, body: How): Promise<{ data: Outcome[] }> {
  const { flat, message } = await answerOf(
    http.POST('/v1/accounts/{account}/kill-switch', { ...at({ account: id }), body }),
  );
  return { data: [{ account: id, name, flat, message }] };
}

function report(outcomes: Outcome[]) {
  return (
    <Stack gap="xs">
      {outcomes.length === 0 && 'This workspace has no accounts.'}
      {outcomes
        .toSorted((a, b) => Number(a.flat) - Number(b.flat))
        .map(({ account, name, flat, message }) => (
          <Alert
            key={account}
            color={flat ? 'teal' : 'red'}
            title={`${name}: ${flat ? 'flat' : 'not known to be flat'}`}
          >
            <Sentence text={message} facts={{ account }} />
          </Alert>
        ))}
    </Stack>
  );
}

/** It is given its workspace, so that it also works where the shell has failed. */
export function KillAll({ workspace }: { workspace: KnownWorkspace }) {
  if (!workspace.scopes.includes('trade')) return null;
  return (
    <Action
      label="Kill all"
      title={`Close everything in ${workspace.name}`}
      verb="Close everything"
      needs={undefined}
      color="red"
      button={{ variant: 'filled', leftSection: <OctagonX size={15} /> }}
      send={(body: How) =>
        http.POST('/v1/workspaces/{workspace}/kill-switch', { ...at({ workspace: workspace.id }), body })
      }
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
      <Lift account={account} />
      <Action
        label="Kill switch"
        title={`Close everything on ${account.name}`}
        verb="Close everything"
        needs="trade"
        color="red"
        send={(how: How) => engage(account, how)}
        fields={LOCK}
        initial={{ lock: true }}
        result={report}
      >
        {`The kill switch ${EFFECT}`}
      </Action>
    </>
  );
}
