import { Modal } from '@mantine/core';
import { useNavigate, useSearchParams } from 'react-router';
import { type BodyOf, http, type Schemas } from '../api/client';
import { useFollowWorkspace, useMay, useSeat } from '../api/seat';
import { Form } from '../ui/form';
import { Hint } from '../ui/layout';
import { Overview } from './overview';

/** The dialog that `connect_account_link` opens, so that a broker's password never passes through a chat. */
export function Connect() {
  const [given] = useSearchParams();
  const navigate = useNavigate();
  const { workspace } = useSeat();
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
          <Form<BodyOf<'create_account'>, Schemas['AccountRecord']>
            fields={[
              { name: 'server', label: 'Server', required: true, hint: 'Exactly as your broker wrote it.' },
              { name: 'login', label: 'Login', required: true },
              {
                name: 'password',
                label: 'Trading password',
                kind: 'password',
                required: true,
                autoComplete: 'new-password',
              },
              { name: 'name', label: 'Name', half: true },
              { name: 'location', label: 'Location of the host', half: true },
            ]}
            initial={{ server: given.get('server'), login: given.get('login') }}
            verb="Connect"
            send={(body) => http.POST('/v1/accounts', { body: { ...body, driver: 'mt5', workspace: workspace.id } })}
            onDone={({ id }) => navigate(`/accounts/${id}/terminal`)}
          >
            {`The account joins ${workspace.name}. Check the server's name: the password goes to that server.`}
          </Form>
        ) : (
          <Hint>Only an owner or an admin of {workspace.name} can connect an account. Send them this link.</Hint>
        )}
      </Modal>
    </>
  );
}
