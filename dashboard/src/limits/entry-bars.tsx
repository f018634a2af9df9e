import { Alert } from '@mantine/core';
import type { Schemas } from '../api/client';
import { moment } from '../ui/format';
import { Sentence } from '../ui/sentence';

export function EntryBars({ title, bars }: { title: string; bars: Schemas['EntryBar'][] }) {
  if (bars.length === 0) return null;
  return (
    <Alert color="yellow" title={title}>
      {bars.map(({ reason, message, until }) => (
        <div key={reason}>
          <Sentence text={message} /> {until && `That lasts until ${moment(until)}.`}
        </div>
      ))}
    </Alert>
  );
}
