import { Alert, Modal } from '@mantine/core';
import { useState } from 'react';
import { useNavigate, useSearchParams } from 'react-router';
import { FIRST_LIMIT_FIELDS } from '../account/limit-fields';
import { answerOf, at, type BodyOf, http, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay, useSession } from '../api/session';
import type { Fields, Typed } from '../ui/fields';
import { Form } from '../ui/form';
import { Hint } from '../ui/layout';
import { Overview } from './overview';

type Draft = BodyOf<'create_account'> & Schemas['Limits'] & { unlimited?: boolean };

const hasNoLimit = (typed: Typed) => FIRST_LIMIT_FIELDS.every(({ name }) => String(typed[name]).trim() === '');

const LOGIN_FIELDS: Fields<Draft> = [
  {
    name: 'server',
    label: 'Server',
    required: true,
    hint: 'Exactly as your broker wrote it. The password goes to it.',
  },
  { name: 'login', label: 'Login', required: true, hint: 'The account number.' },
  {
    name: 'password',
    label: 'Trading password',
    kind: 'password',
    required: true,
    autoComplete: 'new-password',
    hint: 'Not the investor password. It is stored encrypted.',
  },
  { name: 'name', label: 'Name', half: true, hint: 'What to call it here.' },
  { name: 'location', label: 'Host location', half: true, hint: 'Empty takes any.' },
];

const LIMIT_FIELDS: Fields<Draft> = [
  ...FIRST_LIMIT_FIELDS.map((field, index) => ({ ...field, section: index === 0 ? 'First limits' : undefined })),
  {
    name: 'unlimited',
    label: 'Connect it without limits',
    kind: 'switch',
    when: hasNoLimit,
    check: (isOn) => (isOn ? undefined : 'Give at least one limit above, or turn this on.'),
  },
];

const LimitsHint = () => (
  <Hint>
    Limits hold for every AI app, alert, program and person. Reaching a loss limit closes every position, those opened
    in MT5 too, and under one each entry needs a stop loss.
  </Hint>
);

/** The dialog that `connect_account_link` opens, so that a broker's password never passes through a chat. */
export function Connect() {
  const [given] = useSearchParams();
  const navigate = useNavigate();
  const { workspace } = useSession();
  useFollowWorkspace(given.get('workspace'));
  return (
    <>
      <Overview />
      <Modal
        opened
        onClose={() => void navigate('/')}
        title="Connect a MetaTrader 5 account"
        closeOnClickOutside={false}
      >
        {useMay('manage') ? (
          <ConnectForm server={given.get('server')} login={given.get('login')} />
        ) : (
          <Hint>Only an owner or an admin of {workspace.name} can connect an account. Send them this link.</Hint>
        )}
      </Modal>
    </>
  );
}

function ConnectForm(initial: { server: string | null; login: string | null }) {
  const navigate = useNavigate();
  const { workspace } = useSession();
  // If the limits are refused, the next try must not connect the account again.
  const [connected, setConnected] = useState<Schemas['AccountRecord']>();

  async function connect({ server, login, password, name, location, unlimited: _unlimited, ...limits }: Draft) {
    const body = { server, login, password, name, location, driver: 'mt5', workspace: workspace.id } as const;
    const account = connected ?? (await answerOf(http.POST('/v1/accounts', { body })));
    try {
      if (Object.keys(limits).length > 0)
        await http.PUT('/v1/accounts/{account}/limits', { ...at({ account: account.id }), body: limits });
    } catch (error) {
      setConnected(account);
      throw error;
    }
    return { data: account };
  }

  return (
    <Form<Draft, Schemas['AccountRecord']>
      fields={connected ? LIMIT_FIELDS : [...LOGIN_FIELDS, ...LIMIT_FIELDS]}
      initial={initial}
      verb={connected ? 'Save the limits' : 'Connect'}
      send={connect}
      onDone={({ id }) => navigate(`/accounts/${id}/terminal`)}
      footer={LimitsHint}
    >
      {connected ? (
        <Alert color="yellow">{connected.name} is connected, but has no limits yet.</Alert>
      ) : (
        `The account joins ${workspace.name}.`
      )}
    </Form>
  );
}
