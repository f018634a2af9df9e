import { Badge, Card, Group, List, Stack, Text } from '@mantine/core';
import { planInWords } from '../../../src/wording/exit-plan';
import { counted } from '../../../src/wording/for-person';
import { usePriceWriter } from '../account/prices';
import { api, at, type Schemas } from '../api/client';
import { MoneyKind } from '../ui/badges';
import { CureButton } from '../ui/failure';
import { moment, money, words } from '../ui/format';
import { Facts, Hint, To } from '../ui/layout';
import { Named, Sentence } from '../ui/sentence';
import { stateInWords, type InstructionState } from './states';

type Instruction = Schemas['Instruction'];
type Outcome = Schemas['AccountOutcome'];

export function StateBadge({ state, isTest }: { state: InstructionState; isTest?: boolean }) {
  const [label, tone] = stateInWords(state, isTest);
  return <Badge color={tone}>{label}</Badge>;
}

/** What an instruction did on each of its accounts, or would do. */
export function AccountOutcomes({ of: { accounts, test } }: { of: Instruction }) {
  return accounts.map((outcome) => <AccountOutcome key={outcome.account} outcome={outcome} isTest={test} />);
}

function AccountOutcome({ outcome, isTest }: { outcome: Outcome; isTest?: boolean }) {
  const { account, name, state, message, cure, trade, requests, trace = [] } = outcome;
  const { data: view, isError } = api.useQuery('get', '/v1/accounts/{account}', at({ account }), {
    enabled: name !== null,
    refetchInterval: false,
  });
  return (
    <Card role="group" aria-label={name ?? 'A removed account'} withBorder bg="var(--mantine-color-body)">
      <Stack gap="xs">
        <Group gap="xs">
          <Text fw={600} className="wrap">
            <Named id={account} plain={isTest} />
          </Text>
          {(view ?? isError) && <MoneyKind account={view ?? { driver: 'mt5' }} />}
          <StateBadge state={state} isTest={isTest} />
        </Group>
        {message && !(isTest && state === 'done') && (
          <Group justify="space-between" gap="xs">
            <Text size="sm" className="wrap">
              <Sentence text={message} facts={{ account }} />
            </Text>
            <CureButton cure={cure} />
          </Group>
        )}
        {trade && <Trade account={account} trade={trade} />}
        {requests.length > 0 && (
          <Group gap="md">
            {requests.map((request, index) => (
              <To key={request} path={`/requests/${account}/${request}`}>
                {requests.length > 1 ? `Request ${index + 1}` : 'See the request'}
              </To>
            ))}
          </Group>
        )}
        {trace.length > 0 && (
          <details open={!trade && state === 'done'}>
            <Text component="summary" size="sm" c="dimmed" py="sm">
              How it was worked out
            </Text>
            <List size="sm">
              {trace.map((line, index) => (
                <List.Item key={index} className="wrap">
                  <Sentence text={line} facts={{ account }} />
                </List.Item>
              ))}
            </List>
          </details>
        )}
      </Stack>
    </Card>
  );
}

function Trade({ account, trade }: { account: string; trade: Schemas['OpenedTrade'] }) {
  const { symbol, type, lots, closes_lots, price, sl, tp, loss_at_stop, currency, plan, position, order } = trade;
  const write = usePriceWriter(account, symbol);
  const level = (value: number | null) => (value === null ? 'None' : write(value));
  const unmeasured = sl === null ? 'No limit: it has no stop' : 'Not known';
  const rules = plan ? planInWords(plan, { price: write, time: (time) => moment(time.toISOString()) }) : [];
  const ticket = position ?? order;
  return (
    <>
      <Facts
        facts={{
          Order: `${words(type)} ${lots} ${symbol}`,
          Price: write(price),
          ...(closes_lots !== lots && {
            'Stop loss': level(sl),
            'Loses at its stop': loss_at_stop === null ? unmeasured : money(loss_at_stop, currency),
            'Take profit': level(tp),
          }),
          ...(ticket !== null && { Ticket: String(ticket) }),
        }}
      />
      {rules.length > 0 && <Text size="sm">{rules.join('. ')}.</Text>}
      {closes_lots && <Hint>It closes {counted(closes_lots, 'lot')} of the opposite position.</Hint>}
    </>
  );
}
