import { Alert, Text } from '@mantine/core';
import { useNavigate } from 'react-router';
import { foldName } from '../../../src/accounts/fold-name';
import { counted } from '../../../src/wording/for-person';
import { api, http } from '../api/client';
import { Action } from '../ui/form';
import { useAccount } from './context';

export function RemoveAccount() {
  const { account, here, named } = useAccount();
  const navigate = useNavigate();
  return (
    <Action<{ name: string }, unknown>
      label="Remove"
      title={`Remove ${named}`}
      verb={account.driver === 'paper' ? 'Delete it and its history' : 'Remove'}
      needs="manage"
      color="red"
      fields={[
        {
          name: 'name',
          label: "The account's name",
          hint: `Type "${account.name}" to confirm.`,
          required: true,
          check: (typed) => (foldName(String(typed)) === foldName(account.name) ? undefined : 'That is not its name.'),
        },
      ]}
      send={() => http.DELETE('/v1/accounts/{account}', here)}
      onDone={() => navigate('/')}
    >
      <Text size="sm">
        {account.driver === 'paper'
          ? 'This deletes the paper account for good, with its balance, positions, orders, limits and whole history. ' +
            'Hooks stop trading it. To keep it and only halt it, use Stop.'
          : 'Fillgate disconnects the account, and forgets its password, its limits and its trade record with the notes. ' +
            'Hooks stop trading the account. ' +
            'Positions and orders stay open at the broker, where no alert, trailing stop, loss limit or kill switch ' +
            'can reach them.'}
      </Text>
      <StillOpen />
    </Action>
  );
}

function StillOpen() {
  const { here } = useAccount();
  const positions = api.useQuery('get', '/v1/accounts/{account}/positions', here);
  const orders = api.useQuery('get', '/v1/accounts/{account}/orders', here);
  if (!positions.isSuccess || !orders.isSuccess)
    return <Alert color="yellow">What is open on it is not known at the moment.</Alert>;
  const [held, waiting] = [positions.data.length, orders.data.length];
  return (
    <Alert color={held + waiting > 0 ? 'red' : 'gray'}>
      It has {counted(held, 'open position')} and {counted(waiting, 'pending order')}.
    </Alert>
  );
}
