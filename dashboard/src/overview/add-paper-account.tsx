import { useNavigate } from 'react-router';
import { type BodyOf, http, type Schemas } from '../api/client';
import { useAccounts, useSession } from '../api/session';
import { Action } from '../ui/form';

const SWAP_HINT = 'Per lot and night. A cost is negative.';
const MARGIN_MODES = [
  { value: 'hedging', label: 'Hedging: a position for each trade' },
  { value: 'netting', label: 'Netting: one for each symbol' },
];

export function AddPaperAccount() {
  const { workspace } = useSession();
  const navigate = useNavigate();
  const accounts = useAccounts().data ?? [];
  const sources = accounts
    .filter(({ status }) => status === 'connected')
    .map(({ id, name }) => ({ value: id, label: name }));
  return (
    <Action<BodyOf<'create_account'>, Schemas['AccountRecord']>
      label="Add paper account"
      needs="manage"
      fields={[
        // With a name, sending it again after a lost answer cannot make a second account.
        { name: 'name', label: 'Name', required: true, half: true },
        { name: 'balance', label: 'Balance', kind: 'number', half: true },
        { name: 'margin_mode', label: 'Margin mode', options: MARGIN_MODES, required: true },
        { name: 'follows', label: 'Follow the prices of', options: sources, hint: 'With none, prices walk at random.' },
        {
          name: 'symbols',
          label: 'Symbols to follow',
          kind: 'symbols',
          accounts: ({ follows }) => [String(follows)],
          hint: 'Up to 20. Empty takes those in its Market Watch.',
          when: ({ follows }) => follows !== '',
        },
        { name: 'swap_long', label: 'Swap on buys', kind: 'number', hint: SWAP_HINT, half: true },
        { name: 'swap_short', label: 'Swap on sells', kind: 'number', hint: SWAP_HINT, half: true },
      ]}
      initial={{ balance: 10_000 }}
      send={(body) => http.POST('/v1/accounts', { body: { ...body, driver: 'paper', workspace: workspace.id } })}
      onDone={({ id }) => navigate(`/accounts/${id}`)}
    >
      An account with a simulated broker, to practise on. No money is at stake.
    </Action>
  );
}
