import { Alert } from '@mantine/core';
import { useAccount } from '../account/context';
import type { Schemas } from '../api/client';
import { moment } from '../ui/format';
import { Sentence } from '../ui/sentence';

export function EntryBars({ title, bars }: { title: string; bars: Schemas['EntryBar'][] }) {
  if (bars.length === 0) return null;
  return (
    <Alert color="yellow" title={title}>
      {bars.map(({ reason, message, until }) => (
        <div key={reason}>
          <Sentence text={message} /> {until && !message.includes(until) && `That lasts until ${moment(until)}.`}
        </div>
      ))}
    </Alert>
  );
}

/** On an account's page, whose own banner tells of the kill switch. */
export function BarsOnPage({ bars }: { bars: Schemas['EntryBar'][] }) {
  const { engaged } = useAccount().account.kill_switch;
  return (
    <EntryBars
      title={engaged ? 'Entries stay barred after a lift' : 'Entries are barred'}
      bars={bars.filter(({ reason }) => reason !== 'kill_switch')}
    />
  );
}
