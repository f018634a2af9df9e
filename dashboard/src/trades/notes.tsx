import { Group, Text } from '@mantine/core';
import { at, type BodyOf, http, type Schemas } from '../api/client';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Hint, Section } from '../ui/layout';

export function Notes({ trade: { id: trade, notes } }: { trade: Schemas['TradeDetail'] }) {
  const add = (
    <Action
      label="Add a note"
      verb="Add"
      needs="trade"
      fields={[{ name: 'text', label: 'Note', kind: 'lines', required: true }]}
      send={(body: BodyOf<'add_trade_note'>) => http.POST('/v1/trades/{trade}/notes', { ...at({ trade }), body })}
    />
  );
  return (
    <Section title="Notes" actions={add}>
      {notes.length === 0 && <Hint>None yet. Everyone who can see this account can read them, AI apps too.</Hint>}
      {notes.map(({ id: note, at: written, author, yours, text }) => (
        <Group key={note} justify="space-between" align="start" wrap="nowrap">
          <div className="wrap">
            <Text size="sm">{text}</Text>
            <Text size="xs" c="dimmed">
              {yours ? 'You' : author}, {moment(written)}
            </Text>
          </div>
          <Action
            label="Delete"
            title="Delete this note?"
            needs="trade"
            color="red"
            button={{ flex: 'none' }}
            send={() => http.DELETE('/v1/trades/{trade}/notes/{note}', at({ trade, note }))}
          >
            <Text size="sm" className="wrap">
              {text}
            </Text>
          </Action>
        </Group>
      ))}
    </Section>
  );
}
