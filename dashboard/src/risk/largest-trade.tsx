import { Button, Group, SimpleGrid, Stack, Text } from '@mantine/core';
import { type SubmitEvent, useState } from 'react';
import { counted } from '../../../src/wording/for-person';
import { limitNamed } from '../../../src/wording/status';
import { useAccount } from '../account/context';
import { api, type BodyOf, type Schemas } from '../api/client';
import { bodyFrom, type Field, type Typed } from '../ui/fields';
import { money } from '../ui/format';
import { Inputs } from '../ui/inputs';
import { Hint, Loaded, Section } from '../ui/layout';
import { Sentence } from '../ui/sentence';

type Asked = Partial<Pick<BodyOf<'size_order'>, 'symbol' | 'side' | 'sl_pips'>>;

export function LargestTrade({ status }: { status: Schemas['RiskStatus'] }) {
  const { risk, risk_set_by, lots, lots_set_by } = status.largest_trade;
  const isBarred = status.entries_barred_by.length > 0;
  const setBy = (rule: string | null) => (isBarred ? 'Entries are barred.' : rule && `Set by ${limitNamed(rule)}.`);
  return (
    <Section title="Largest trade">
      <SimpleGrid cols={2}>
        <Most
          label="May risk"
          value={risk === null ? 'No limit' : money(risk, status.currency)}
          note={setBy(risk_set_by)}
        />
        <Most label="May have" value={lots === null ? 'No limit' : counted(lots, 'lot')} note={setBy(lots_set_by)} />
      </SimpleGrid>
      <OrderSizer />
    </Section>
  );
}

function Most({ label, value, note }: { label: string; value: string; note: string | null }) {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Text size="lg" fw={600}>
        {value}
      </Text>
      <Text size="xs" c="dimmed">
        {note}
      </Text>
    </div>
  );
}

function OrderSizer() {
  const { account } = useAccount();
  const [typed, setTyped] = useState<Typed>({ symbol: '', side: 'buy', sl_pips: '' });
  const [isAsked, setIsAsked] = useState(false);
  const fields: Field[] = [
    { name: 'symbol', label: 'Symbol', kind: 'symbol', accounts: [account.id], required: true },
    { name: 'side', label: 'Side', options: ['buy', 'sell'], required: true, half: true },
    { name: 'sl_pips', label: 'Stop loss, in pips', kind: 'number', half: true },
  ];
  const { body, problems } = bodyFrom(fields, typed);
  const edit = (change: Typed) => {
    setTyped({ ...typed, ...change });
    setIsAsked(false);
  };
  const ask = (event: SubmitEvent) => {
    event.preventDefault();
    setIsAsked(true);
  };
  return (
    <form onSubmit={ask} noValidate>
      <Stack gap="sm">
        <Inputs fields={fields} typed={typed} problems={isAsked ? problems : undefined} onChange={edit} />
        {isAsked && Object.keys(problems).length === 0 ? (
          <LargestOrder asked={body} />
        ) : (
          <Group justify="flex-end">
            <Button type="submit" variant="default">
              Work out the lots
            </Button>
          </Group>
        )}
      </Stack>
    </form>
  );
}

function LargestOrder({ asked }: { asked: Asked }) {
  const { path } = useAccount();
  const query = api.useQuery('get', '/v1/accounts/{account}/risk', { params: { path, query: asked } }, { gcTime: 0 });
  return (
    <Loaded query={query}>
      {({ currency, largest_trade: { order } }) =>
        order && (
          <div role="status">
            <Text size="lg" fw={600}>
              {order.lots > 0 ? `Up to ${counted(order.lots, 'lot')}` : 'No size passes'}
            </Text>
            <Hint>
              {order.lots > 0 && order.sl !== null && `It loses ${money(order.risk, currency)} at ${order.sl}. `}
              <Sentence text={order.message} />
            </Hint>
          </div>
        )
      }
    </Loaded>
  );
}
