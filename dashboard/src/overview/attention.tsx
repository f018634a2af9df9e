import { Badge, Button, Group, Text, Title } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type MouseEvent, useState } from 'react';
import { answerOf, api, at, http, queries, type Schemas } from '../api/client';
import { useMay, useSession } from '../api/session';
import { withWayBack } from '../hooks/way-back';
import { CureButton, Failure } from '../ui/failure';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Hint, Loaded, Section } from '../ui/layout';
import { Named, Sentence } from '../ui/sentence';
import './attention.css';

type Item = Schemas['AttentionItem'];

const SHOWN_AT_FIRST = 5;
/** An order waits for its approval for minutes only. */
const REFRESH_MS = 3000;

const OUTAGES = ['terminal_down', 'trading_blocked', 'disk_trouble'];

const SEVERITIES = {
  urgent: { label: 'Urgent', color: 'red' },
  waiting: { label: 'Waits for you', color: 'blue' },
  warning: { label: 'Warning', color: 'yellow' },
} satisfies Record<Item['severity'], object>;

export function Attention() {
  const here = at({ workspace: useSession().workspace.id });
  const query = api.useQuery('get', '/v1/workspaces/{workspace}/attention', here, { refetchInterval: REFRESH_MS });
  const mayDismiss = useMay('manage');
  const [showsAll, setShowsAll] = useState(false);
  const send = (items: string[]) =>
    http.POST('/v1/workspaces/{workspace}/attention/dismiss', { ...here, body: { items } });
  const dismissal = useMutation({
    mutationFn: (id: string) => answerOf(send([id])),
    onSettled: () => queries.invalidateQueries({ queryKey: ['get', '/v1/workspaces/{workspace}/attention'] }),
  });
  const dismiss = (id: string, { detail: clicks }: MouseEvent) => {
    // The second tap of a double tap would land on the item that has moved up.
    if (clicks <= 1 && !dismissal.isPending) dismissal.mutate(id);
  };

  // What is urgent is dismissed one by one, so that each has been seen.
  const warnings = query.data?.items.filter((item) => item.dismissible && item.severity === 'warning') ?? [];
  const dismissWarnings = warnings.length > 1 && (
    <Action label="Dismiss warnings" needs="manage" send={() => send(warnings.map(({ id }) => id))}>
      {`This hides ${warnings.length} warnings for everyone in the workspace. One that happens again comes back.`}
    </Action>
  );

  return (
    <Section title="Needs attention" actions={dismissWarnings}>
      <Loaded query={query}>
        {({ items, more }) =>
          items.length === 0 ? (
            <Hint>Nothing. Refused alerts, unknown outcomes, loss limits and terminals that are down show here.</Hint>
          ) : (
            <>
              <ul className="attention">
                {(showsAll ? items : items.slice(0, SHOWN_AT_FIRST)).map((item) => {
                  const isMine = dismissal.variables === item.id;
                  return (
                    <li key={item.id}>
                      <Summary item={item} />
                      <Group gap="xs">
                        <CureButton cure={withWayBack(item.cure, item.facts)} />
                        {mayDismiss && item.dismissible && (
                          <Button
                            variant="subtle"
                            color="gray"
                            loading={isMine && dismissal.isPending}
                            onClick={(event) => dismiss(item.id, event)}
                          >
                            {OUTAGES.includes(item.kind) ? 'Dismiss for a day' : 'Dismiss'}
                          </Button>
                        )}
                      </Group>
                      {isMine && dismissal.error && <Failure error={dismissal.error} />}
                    </li>
                  );
                })}
              </ul>
              {items.length > SHOWN_AT_FIRST && (
                <Group gap="xs">
                  <Button variant="default" onClick={() => setShowsAll(!showsAll)}>
                    {showsAll ? 'Show fewer' : `Show all ${items.length}`}
                  </Button>
                  {more > 0 && <Hint>At least {more} more show once these are dealt with.</Hint>}
                </Group>
              )}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}

function Summary({ item: { severity, title, message, facts, count, at: when } }: { item: Item }) {
  const { label, color } = SEVERITIES[severity];
  return (
    <div className="attention-summary">
      <Group gap="xs" wrap="nowrap" align="flex-start">
        <Badge color={color} flex="none">
          {label}
        </Badge>
        <Title order={3} size="sm" className="wrap">
          {title}
          {facts.account && (
            <>
              {' · '}
              <Named id={facts.account} plain />
            </>
          )}
        </Title>
      </Group>
      <Text size="sm" className="wrap">
        <Sentence text={message} facts={facts} />
      </Text>
      <Text size="xs" c="dimmed">
        {[when && moment(when), count > 1 && `${count} times`].filter(Boolean).join(' · ')}
      </Text>
    </div>
  );
}
