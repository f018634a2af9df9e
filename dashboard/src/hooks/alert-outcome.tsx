import { Divider, Group, List, Stack, Text, Title } from '@mantine/core';
import type { Schemas } from '../api/client';
import { CureButton } from '../ui/failure';
import { To } from '../ui/layout';
import { usePage } from '../ui/rows';
import { Named, Sentence } from '../ui/sentence';
import { useHook } from './context';
import { StatusBadge } from './labels';
import { stopRulesIn, tradesIn } from './trace-summary';
import { withWayBack } from './way-back';
import { ALERT_STATUSES, deliveryStatus, REASONS } from './words';

type Alert = Schemas['Alert'];
type Delivery = Schemas['Delivery'];

const MAX_REQUESTS_LINKED = 5;

/** What happened on each account. Those that need a look come first. */
export function AlertOutcome({ alert }: { alert: Alert }) {
  const { state, reason, message, cure, deliveries } = alert;
  const wentWell = (delivery: Delivery) => Number(delivery.state === 'done' || delivery.state === 'nothing_to_do');
  const { page, pager } = usePage(deliveries.toSorted((a, b) => wentWell(a) - wentWell(b)));
  return (
    <Stack gap="sm">
      {(state !== 'accepted' || deliveries.length === 0) && (
        <Group gap="xs">
          <StatusBadge status={ALERT_STATUSES[state]} />
          <Text size="sm" fw={500}>
            {reason ? REASONS[reason] : deliveries.length === 0 && 'It went to no account.'}
            {state === 'test' && ' Nothing was traded.'}
          </Text>
        </Group>
      )}
      <Explanation texts={message ? [message] : []} cure={cure} />
      {page.map((delivery) => (
        <OnAccount key={delivery.id} alert={alert} delivery={delivery} />
      ))}
      {pager}
    </Stack>
  );
}

function OnAccount({ alert, delivery }: { alert: Alert; delivery: Delivery }) {
  const { id, account, state, reason, message, cure, execution, trace, requests } = delivery;
  const trades = state === 'refused' ? [] : tradesIn(trace);
  const why = message && !trades.some((trade) => trade.endsWith(message)) ? [message] : [];
  const texts = [...trades, ...(execution ? [execution] : []), ...(state === 'done' ? stopRulesIn(trace) : why)];
  return (
    <Stack gap={4} role="group" aria-labelledby={id}>
      <Divider mb={8} />
      <Group gap="xs">
        <Title order={3} id={id} className="wrap">
          <Named id={account} />
        </Title>
        <StatusBadge status={deliveryStatus(state, alert)} />
        {reason && (
          <Text size="sm" fw={500}>
            {REASONS[reason]}
          </Text>
        )}
      </Group>
      <Explanation texts={texts} cure={withWayBack(cure, { hook: alert.hook, alert: alert.id })} account={account} />
      {trace.length > 0 && (
        <Text component="details" size="sm" className="workings">
          <summary>How it was worked out</summary>
          <List type="ordered" size="sm">
            {trace.map(({ text }, index) => (
              <List.Item key={index} className="wrap">
                <Sentence text={text} facts={{ account }} />
              </List.Item>
            ))}
          </List>
        </Text>
      )}
      {requests.length > 0 && (
        <Group fz="sm">
          {requests.slice(0, MAX_REQUESTS_LINKED).map((request, index) => (
            <To key={request} path={`/requests/${account}/${request}`}>
              Request {index + 1}
            </To>
          ))}
        </Group>
      )}
    </Stack>
  );
}

function Explanation({ texts, cure, account }: { texts: string[]; cure?: Alert['cure']; account?: string }) {
  const { hook } = useHook();
  if (texts.length === 0 && !cure) return null;
  const isOutOfReach = hook.status === 'deleted' && cure?.path.startsWith(`/hooks/${hook.id}`);
  return (
    <Group justify="space-between" gap="xs">
      <Stack gap={2} flex="1 1 18rem">
        {texts.map((text, index) => (
          <Text key={index} size="sm" className="wrap">
            <Sentence text={text} facts={{ account }} />
          </Text>
        ))}
      </Stack>
      {!isOutOfReach && <CureButton cure={cure} />}
    </Group>
  );
}
