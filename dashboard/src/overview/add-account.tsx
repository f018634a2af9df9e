import { Modal } from '@mantine/core';
import { useRef } from 'react';
import { useNavigate, useSearchParams } from 'react-router';
import { FIRST_LIMIT_FIELDS } from '../account/limit-fields';
import { answerOf, at, type BodyOf, http, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay, useSession } from '../api/session';
import { type Fields, nestedIn, type Typed } from '../ui/fields';
import { Form } from '../ui/form';
import { Hint } from '../ui/layout';
import { Overview } from './overview';

type Draft = BodyOf<'create_account'> & { limits?: Schemas['Limits']; unlimited?: boolean };

const LIMITS = FIRST_LIMIT_FIELDS.map(nestedIn('limits'));
const hasNoLimit = (typed: Typed) => LIMITS.every(({ name }) => String(typed[name]).trim() === '');

const FIELDS: Fields<Draft> = [
  { name: 'server', label: 'Server', required: true, hint: 'Exactly as your broker wrote it.' },
  { name: 'login', label: 'Login', required: true },
  { name: 'password', label: 'Trading password', kind: 'password', required: true, autoComplete: 'new-password' },
  { name: 'name', label: 'Name', half: true },
  { name: 'location', label: 'Location of the host', half: true },
  ...(LIMITS as Fields<Draft>),
  {
    name: 'unlimited',
    label: 'Connect it without limits',
    kind: 'switch',
    when: hasNoLimit,
    check: (isOn) => (isOn ? undefined : 'Give at least one limit above, or turn this on.'),
  },
];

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
  const connected = useRef<Schemas['AccountRecord']>(undefined);

  async function connect({ limits, unlimited: _unlimited, ...details }: Draft) {
    const body = { ...details, driver: 'mt5', workspace: workspace.id } as const;
    const account = (connected.current ??= await answerOf(http.POST('/v1/accounts', { body })));
    try {
      if (limits) await http.PUT('/v1/accounts/{account}/limits', { ...at({ account: account.id }), body: limits });
    } catch (error) {
      if (error instanceof Error)
        error.message = `${account.name} is connected, but has no limits yet. ${error.message}`;
      throw error;
    }
    return { data: account };
  }

  return (
    <Form<Draft, Schemas['AccountRecord']>
      fields={FIELDS}
      initial={initial}
      verb="Connect"
      send={connect}
      onDone={({ id }) => navigate(`/accounts/${id}/terminal`)}
    >
      {`The account joins ${workspace.name}. Check the server's name: the password goes to that server. ` +
        'Its limits hold for every AI app, alert, program and person. Reaching a loss limit closes every position, ' +
        'those opened in MT5 too, and under one each entry needs a stop loss.'}
    </Form>
  );
}
