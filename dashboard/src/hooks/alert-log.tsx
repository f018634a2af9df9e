import { Anchor, Badge, Group, NativeSelect, SimpleGrid, Stack, Text } from '@mantine/core';
import { Link, useLocation } from 'react-router';
import { counted } from '../../../src/wording/for-person';
import { api, type Schemas } from '../api/client';
import { useNames } from '../api/names';
import type { operations } from '../api/schema';
import { moment } from '../ui/format';
import { Hint, Loaded, Section } from '../ui/layout';
import { Rows, useCursor, useFilter } from '../ui/rows';
import { Sentence } from '../ui/sentence';
import { useHook } from './context';
import { Asked, StatusBadge } from './labels';
import { ALERT_STATUSES, deliveryStatus, REASONS } from './words';

type Filter = NonNullable<operations['list_hook_alerts']['parameters']['query']>;
type Summary = Schemas['AlertSummary'];

const VIEWS: { value: string; label: string; filter: Filter }[] = [
  { value: '', label: 'All alerts', filter: {} },
  { value: 'traded', label: 'Traded', filter: { outcome: 'traded' } },
  { value: 'failed', label: 'Failed or refused on an account', filter: { outcome: 'failed' } },
  { value: 'skipped', label: 'Skipped: nothing to do', filter: { outcome: 'skipped' } },
  { value: 'running', label: 'Still running', filter: { outcome: 'running' } },
  { value: 'turned-away', label: 'Turned away', filter: { state: 'refused' } },
  { value: 'paused', label: 'Came while paused', filter: { state: 'paused' } },
  { value: 'dry-runs', label: 'Dry runs', filter: { state: 'test' } },
];

export function AlertLog() {
  const { hook } = useHook();
  const [shown, setShown] = useFilter('show');
  const [account, setAccount] = useFilter('account');
  const accounts = [...new Set([...hook.targets.map((target) => target.account), account])].filter(Boolean);
  const names = useNames(accounts);
  return (
    <Section title="Alerts">
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm" maw={620}>
        <NativeSelect
          label="Show"
          data={VIEWS.map(({ value, label }) => ({ value, label }))}
          value={shown}
          onChange={({ target }) => setShown(target.value)}
        />
        {(accounts.length > 1 || account) && (
          <NativeSelect
            label="Account"
            data={[
              { value: '', label: 'All accounts' },
              ...accounts.map((id) => ({ value: id, label: names.get(id)?.name ?? 'An unknown account' })),
            ]}
            value={account}
            onChange={({ target }) => setAccount(target.value)}
          />
        )}
      </SimpleGrid>
      <Alerts filter={{ ...VIEWS.find(({ value }) => value === shown)?.filter, ...(account && { account }) }} />
    </Section>
  );
}

function Alerts({ filter }: { filter: Filter }) {
  const { hook, path } = useHook();
  const { query, pager } = useCursor();
  const { search } = useLocation();
  const log = api.useQuery(
    'get',
    '/v1/hooks/{hook}/alerts',
    { params: { path, query: { ...query, ...filter } } },
    { refetchInterval: 2000 },
  );
  const whyEmpty = (next: string | null) => {
    if (next) return 'None among these alerts. Next looks further back.';
    if (Object.keys(filter).length > 0 || query.before) return 'No alert matches.';
    if (hook.status === 'deleted') return 'It had no alerts in the last 90 days.';
    return "None yet. Give the hook's URL and a message from the builder to a TradingView alert.";
  };
  return (
    <Loaded query={log}>
      {({ items, next, dropped }) => (
        <>
          {dropped.last_at && (
            <Hint>
              Alerts that traded nothing and were not kept, because too many came: {dropped.count}, the last at{' '}
              {moment(dropped.last_at)}.
            </Hint>
          )}
          <Rows
            rows={items}
            id={({ id }) => id}
            empty={whyEmpty(next)}
            columns={{
              Received: ({ id, received_at }) => (
                <Anchor component={Link} to={id} state={{ search }} fw={500} underline="not-hover">
                  {moment(received_at)}
                </Anchor>
              ),
              Alert: (alert) => <AlertCell alert={alert} />,
              Outcome: (alert) => <OutcomeCell alert={alert} />,
            }}
          />
          {pager(next)}
        </>
      )}
    </Loaded>
  );
}

function AlertCell({ alert }: { alert: Summary }) {
  const { source, state, outcomes, resend_count: resends } = alert;
  return (
    <Group gap={6} className="cell-parts">
      <Asked alert={alert} />
      {/* With no account, the outcome beside it says so. */}
      {(state === 'test' ? outcomes.length > 0 : source === 'test') && <StatusBadge status={ALERT_STATUSES.test} />}
      {source === 'resend' && <Badge color="blue">A resend</Badge>}
      {resends > 0 && <Badge color="blue">Sent again{resends > 1 && ` ${resends} times`}</Badge>}
    </Group>
  );
}

function whyNoDelivery({ state, reason, message }: Summary): string {
  // The first sentence names the fault, and the rest is advice.
  const [fault = ''] = (message ?? '').split(/(?<=\.) (?=[A-Z])/);
  if (reason && reason !== 'invalid') return REASONS[reason];
  return state === 'paused' ? '' : fault || 'It went to no account';
}

/** Such as "4 s late, 12 pips worse". TradingView's clock has whole seconds, so less than two says nothing. */
function lateAndSlipped({ sent_at, received_at, slippage_pips: pips }: Summary): string {
  const lateS = Math.floor((Date.parse(received_at) - Date.parse(sent_at ?? received_at)) / 1000);
  const slipped = pips && `${counted(Math.abs(pips), 'pip')} ${pips > 0 ? 'worse' : 'better'} than its signal`;
  return [lateS >= 2 && `${lateS} s late`, slipped].filter(Boolean).join(', ');
}

function OutcomeCell({ alert }: { alert: Summary }) {
  const { outcomes } = alert;
  const execution = lateAndSlipped(alert);
  const isOnOne = outcomes.length === 1 && outcomes[0]?.count === 1;
  return (
    <Stack gap={4}>
      {outcomes.length === 0 && (
        <Group gap={6} className="cell-parts">
          <StatusBadge status={ALERT_STATUSES[alert.state]} />
          <span className="wrap">
            <Sentence text={whyNoDelivery(alert)} />
          </span>
        </Group>
      )}
      {outcomes.map(({ state, reason, count: accounts }) => {
        const { label, color } = deliveryStatus(state, alert);
        return (
          <Group key={`${state} ${reason ?? ''}`} gap={6} className="cell-parts">
            <StatusBadge status={{ color, label: isOnOne ? label : `${label} on ${counted(accounts, 'account')}` }} />
            {reason && REASONS[reason]}
          </Group>
        );
      })}
      {execution && (
        <Text size="xs" c="dimmed">
          {execution}
        </Text>
      )}
    </Stack>
  );
}
