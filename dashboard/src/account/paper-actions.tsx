/** What happens at a paper broker without Fillgate: money that moves, and trades by hand. */
import { api, type BodyOf, http } from '../api/client';
import type { Typed } from '../ui/fields';
import { Action } from '../ui/form';
import { useAccount } from './context';

export function MoveMoney() {
  const { here, named } = useAccount();
  return (
    <Action<BodyOf<'add_paper_transfer'>, unknown>
      label="Move money"
      title={`Move money on ${named}`}
      needs="manage"
      fields={[
        {
          name: 'kind',
          label: 'Kind',
          options: [{ value: 'balance', label: 'Deposit or withdrawal' }, 'bonus', 'credit'],
          required: true,
        },
        { name: 'amount', label: 'Amount', kind: 'number', hint: 'A negative amount is taken out.', required: true },
      ]}
      send={(body) => http.POST('/v1/accounts/{account}/paper/transfers', { ...here, body })}
    />
  );
}

export function ChargeSwap() {
  const { here, named } = useAccount();
  return (
    <Action<BodyOf<'charge_paper_swap'>, unknown>
      label="Charge swap"
      title={`Charge swap on ${named}`}
      needs="manage"
      fields={[{ name: 'nights', label: 'Nights', kind: 'number', required: true }]}
      initial={{ nights: 1 }}
      send={(body) => http.POST('/v1/accounts/{account}/paper/rollover', { ...here, body })}
    >
      Open positions are charged now, at the swap rates that the account was made with.
    </Action>
  );
}

const ACTIONS = [
  { value: 'open', label: 'Open a position' },
  { value: 'close', label: 'Close a position' },
  { value: 'levels', label: 'Change a stop or target' },
];
const opens = ({ action }: Typed) => action === 'open';
const closes = ({ action }: Typed) => action === 'close';
const LEVEL = { kind: 'price', half: true, hint: '0 for none.', when: (typed: Typed) => !closes(typed) } as const;

export function TradeByHand() {
  const { account, here, named } = useAccount();
  const positions = api.useQuery('get', '/v1/accounts/{account}/positions', here);
  const held = (positions.data ?? []).map(({ ticket, type, volume, symbol }) => ({
    value: String(ticket),
    label: `${type} ${volume} ${symbol}, ticket ${ticket}`,
  }));
  return (
    <Action<BodyOf<'trade_paper_by_hand'>, unknown>
      label="Trade by hand"
      title={`Trade by hand on ${named}`}
      needs="manage"
      fields={[
        { name: 'action', label: 'Action', options: held.length > 0 ? ACTIONS : ACTIONS.slice(0, 1), required: true },
        {
          name: 'symbol',
          label: 'Symbol',
          kind: 'symbol',
          accounts: [account.id],
          required: true,
          half: true,
          when: opens,
        },
        { name: 'type', label: 'Side', options: ['buy', 'sell'], required: true, half: true, when: opens },
        { name: 'position', label: 'Position', options: held, required: true, when: (typed) => !opens(typed) },
        {
          name: 'volume',
          label: 'Lots',
          kind: 'number',
          hint: 'A close without lots closes the whole position.',
          when: (typed) => opens(typed) || closes(typed),
        },
        { name: 'sl', label: 'Stop loss', ...LEVEL },
        { name: 'tp', label: 'Take profit', ...LEVEL },
      ]}
      send={(body) => http.POST('/v1/accounts/{account}/paper/manual', { ...here, body })}
    >
      As if you traded in MT5 itself. Neither the limits nor the kill switch refuse it.
    </Action>
  );
}
