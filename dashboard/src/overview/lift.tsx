import { Alert, Button, Group, Modal, Stack } from '@mantine/core';
import { useState } from 'react';
import { answerOf, at, http, type Schemas } from '../api/client';
import { useMay } from '../api/session';
import { EntryBars } from '../limits/entry-bars';
import { CureButton } from '../ui/failure';
import { Form } from '../ui/form';
import { toast } from '../ui/toast';

type Account = Pick<Schemas['AccountRecord'], 'id' | 'name' | 'kill_switch'>;
/** Null if the account could not be read after the lift. */
type Bars = Schemas['EntryBar'][] | null;

async function lift(account: string): Promise<{ data: { bars: Bars } }> {
  await http.DELETE('/v1/accounts/{account}/kill-switch', at({ account }));
  // The switch is off by now, so a failure to read the limits is no failure of the lift.
  const risk = await answerOf(http.GET('/v1/accounts/{account}/risk', at({ account }))).catch(() => undefined);
  return { data: { bars: risk?.entries_barred_by ?? null } };
}

/** Its dialog outlasts its button, to say whether entries are still barred. */
export function Lift({ account: { id, name, kill_switch } }: { account: Account }) {
  const [{ opened, openings }, setDialog] = useState({ opened: false, openings: 0 });
  const close = () => setDialog((dialog) => ({ ...dialog, opened: false }));
  if (!useMay('trade')) return null;

  const onDone = ({ bars }: { bars: Bars }) => {
    if (bars?.length !== 0) return;
    close();
    toast({ message: 'The kill switch is lifted. Entries are allowed again.', state: 'done' });
  };
  const result = ({ bars }: { bars: Bars }) => (
    <Stack gap="sm">
      {bars ? (
        <EntryBars title="Lifted, but entries are still barred" bars={bars} />
      ) : (
        <Alert color="yellow" title="Lifted, but entries may still be barred">
          The account cannot be read just now. It takes no entry until its terminal answers, and a limit that is reached
          bars them after that too.
        </Alert>
      )}
      <Group justify="flex-end">
        <CureButton cure={{ label: 'See the limits', path: `/accounts/${id}/limits` }} />
        <Button onClick={close}>Done</Button>
      </Group>
    </Stack>
  );
  return (
    <>
      {kill_switch.engaged && (
        <Button variant="default" onClick={() => setDialog({ opened: true, openings: openings + 1 })}>
          Lift
        </Button>
      )}
      <Modal opened={opened} onClose={close} title={`Lift the kill switch of ${name}`} closeOnClickOutside={false}>
        <Form key={openings} verb="Lift" send={() => lift(id)} onDone={onDone} result={result}>
          Alerts, AI apps, programs and people can open positions again, as far as the limits allow.
        </Form>
      </Modal>
    </>
  );
}
