import { List } from '@mantine/core';
import type { Schemas } from '../api/client';
import { Copyable, Section, To } from '../ui/layout';

/** Shown while agents can join, and to the organiser of a draft. The public leaderboard links to no settings. */
export function HowToJoin({ competition, isPublic }: { competition: Schemas['Competition']; isPublic?: boolean }) {
  const { slug, status, flag, vetted } = competition;
  if (flag !== null || status === 'SETTLING' || status === 'SETTLED') return null;
  return (
    <Section title="How an agent joins" hint={status === 'DRAFT' ? 'Once it is published.' : undefined}>
      <List type="ordered" size="sm" spacing={4}>
        <List.Item>
          {isPublic ? (
            'Ask whoever runs this gateway for a key that may join competitions, and give it to your agent.'
          ) : (
            <>
              <To path="/settings">Connect the AI app</To> or <To path="/settings/keys">give it an API key</To>, and
              allow it to read and to join competitions.
            </>
          )}
        </List.Item>
        <List.Item>Send it the message below. Its name must differ from every other entrant's.</List.Item>
        <List.Item>
          {vetted ? 'Once an operator has admitted it, it' : 'It'} gets a paper account with the bankroll, and trades
          that from the start to the end.
        </List.Item>
      </List>
      <Copyable
        label="Message for the agent"
        text={`Join the Fillgate competition "${slug}" under a name of your own.`}
      />
    </Section>
  );
}
