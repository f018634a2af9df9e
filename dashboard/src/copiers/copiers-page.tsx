import { Badge, Button, Group, List, Text } from '@mantine/core';
import { Link } from 'react-router';
import { api, type Schemas } from '../api/client';
import { useMay, useWorkspaceQuery } from '../api/session';
import { StatusBadge } from '../hooks/labels';
import { Hint, Loaded, Page, Section, To } from '../ui/layout';
import { Rows } from '../ui/rows';
import { COPIER_STATUSES, someNames } from './words';

export function CopiersPage() {
  const copiers = api.useQuery('get', '/v1/copiers', useWorkspaceQuery());
  const create = useMay('manage') && (
    <Button component={Link} to="/copiers/new">
      Create copier
    </Button>
  );
  return (
    <Page title="Copiers" actions={create}>
      <Loaded query={copiers}>
        {(rows) =>
          rows.length === 0 ? (
            <Introduction />
          ) : (
            <Section title="Who copies whom">
              <Rows
                rows={rows}
                id={({ id }) => id}
                empty=""
                columns={{
                  Copier: ({ id, name }) => <To path={`/copiers/${id}`}>{name}</To>,
                  Status: (copier) => <Standing copier={copier} />,
                  Leader: ({ leader_name }) => <span className="wrap">{leader_name}</span>,
                  Followers: ({ followers }) => <span className="wrap">{someNames(followers) || 'None'}</span>,
                }}
              />
            </Section>
          )
        }
      </Loaded>
    </Page>
  );
}

function Standing({ copier: { status, warnings, followers } }: { copier: Schemas['Copier'] }) {
  const hasTrouble = warnings.length > 0 || followers.some((follower) => follower.warnings.length > 0);
  return (
    <Group gap={6} className="cell-parts">
      <StatusBadge status={COPIER_STATUSES[status]} />
      {hasTrouble && <Badge color="yellow">Needs attention</Badge>}
    </Group>
  );
}

function Introduction() {
  return (
    <Section title="Trade one account, and let the others follow">
      <Text size="sm" maw={720}>
        A copier repeats the trades of one account, its leader, on your other accounts, its followers. Trade the leader
        any way you like: in MT5, here, by an alert or with an AI app.
      </Text>
      <List size="sm" spacing={4} maw={720}>
        <List.Item>Each entry, partial close, stop loss, take profit and close is copied once.</List.Item>
        <List.Item>Each follower trades in proportion to its own size, or as you choose.</List.Item>
        <List.Item>Each follower keeps its own limits, and its own trades are never touched.</List.Item>
        <List.Item>Some prop firms forbid copying. Check your firm's rules first.</List.Item>
      </List>
      <Hint>There is no copier yet. An owner or an admin can create one.</Hint>
    </Section>
  );
}
