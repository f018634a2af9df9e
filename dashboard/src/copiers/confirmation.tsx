import { Alert, Group, Text } from '@mantine/core';
import { at, http, type Schemas } from '../api/client';
import { useMay } from '../api/session';
import { Action } from '../ui/form';
import { someNames } from './words';

type Reason = Schemas['Follower']['to_confirm'][number]['reason'];

const REASONS: Record<Reason, string> = {
  copy_in: 'Its firm forbids copying trades to it.',
  copy_out: "The leader's firm forbids copying trades from the leader.",
  paper_leader: 'The leader is a paper account, so whoever may trade on paper would trade this MT5 account too.',
};

/** The followers that open nothing until a person says so. None is ticked beforehand. */
export function Confirmation({ copier }: { copier: Schemas['Copier'] }) {
  const mayManage = useMay('manage');
  const waiting = copier.followers.filter(({ to_confirm }) => to_confirm.length > 0);
  if (waiting.length === 0) return null;
  const isForbidden = waiting.some(({ to_confirm }) => to_confirm.some(({ reason }) => reason !== 'paper_leader'));
  const options = waiting.map(({ account, name, to_confirm }) => ({
    value: account,
    label: name,
    description: to_confirm.map(({ reason }) => REASONS[reason]).join(' '),
  }));
  async function confirm({ accounts }: { accounts: string[] }) {
    for (const account of accounts)
      await http.POST('/v1/copiers/{copier}/followers/{account}/confirm', at({ copier: copier.id, account }));
    return { data: {} };
  }
  return (
    <Alert color="yellow">
      <Group justify="space-between" gap="xs">
        <span className="wrap">
          {isForbidden
            ? "An account's limits say that its firm forbids this copying."
            : 'A paper account leads an MT5 account.'}{' '}
          Nothing is opened on {someNames(waiting)} until {mayManage ? 'you confirm' : 'an owner or an admin confirms'}{' '}
          it.
        </span>
        <Action<{ accounts: string[] }, object>
          label="Review and confirm"
          title="Confirm followers"
          verb="Confirm"
          needs="manage"
          fields={[{ name: 'accounts', label: 'Copy to these anyway', kind: 'checks', required: true, options }]}
          send={confirm}
        >
          <Text size="sm">
            {isForbidden &&
              'A firm can close an account, or refuse a payout, for copying that it forbids. Confirm only if its rules allow your case. '}
            The audit log keeps who confirmed.
          </Text>
        </Action>
      </Group>
    </Alert>
  );
}
