import { Button, Modal, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type SubmitEvent, useState } from 'react';
import { answerOf, api, at, type BodyOf, http, type Schemas } from '../api/client';
import { once } from '../api/doubts';
import { bodyFrom, type Fields, type Typed, typedFrom } from '../ui/fields';
import { Form } from '../ui/form';
import { level, money, words } from '../ui/format';
import { Inputs } from '../ui/inputs';
import { Facts, Section, Warnings } from '../ui/layout';
import { useAccount } from './context';

type Order = BodyOf<'place_order'>;
type Draft = Omit<Order, 'symbol' | 'volume'> & { size: number; unit: 'lots' | 'risk_percent' | 'risk_amount' };

const isPending = ({ type }: Typed) => String(type).includes('_');
const FIELDS: Fields<Draft> = [
  {
    name: 'type',
    label: 'Type',
    required: true,
    options: ['buy', 'sell', 'buy_limit', 'sell_limit', 'buy_stop', 'sell_stop'],
  },
  { name: 'price', label: 'Price', kind: 'price', required: true, when: isPending },
  { name: 'size', label: 'Size', kind: 'number', required: true, half: true },
  {
    name: 'unit',
    label: 'In',
    required: true,
    half: true,
    options: ['lots', { value: 'risk_percent', label: '% at risk' }, { value: 'risk_amount', label: 'money at risk' }],
  },
  { name: 'sl', label: 'Stop loss', kind: 'price', half: true },
  { name: 'tp', label: 'Take profit', kind: 'price', half: true },
];

/** Sizes the order and has the broker check it. Nothing is sent. */
async function review(account: string, symbol: string, { size, unit, ...draft }: Draft) {
  const side = draft.type.startsWith('buy') ? 'buy' : 'sell';
  if (unit !== 'lots' && draft.sl === undefined) throw new Error('Sizing by risk needs a stop loss.');
  const risk = { symbol, side, [unit]: size, sl: draft.sl, price: draft.price } as const;
  const sized =
    unit === 'lots'
      ? undefined
      : await answerOf(http.POST('/v1/accounts/{account}/orders/size', { ...at({ account }), body: risk }));
  const order: Order = { ...draft, symbol, volume: sized?.volume ?? size };
  const check = await answerOf(http.POST('/v1/accounts/{account}/orders/check', { ...at({ account }), body: order }));
  return { order, sized, check };
}

export function Ticket({ symbol: { name: symbol, digits, volume_min } }: { symbol: Schemas['SymbolSummaryView'] }) {
  const { account, path, named } = useAccount();
  const { data: tick } = api.useQuery('get', '/v1/accounts/{account}/symbols/{symbol}/tick', at({ ...path, symbol }), {
    refetchInterval: 1000,
  });
  const [typed, setTyped] = useState(() => typedFrom(FIELDS, { size: volume_min }));
  const [tried, setTried] = useState(false);
  const { body, problems } = bodyFrom(FIELDS, typed);
  const reviewed = useMutation({ mutationFn: () => review(account.id, symbol, body as Draft) });
  const { order, sized, check } = reviewed.data ?? {};

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setTried(true);
    if (Object.keys(problems).length === 0) reviewed.mutate();
  };

  return (
    <Section title={`Order on ${symbol}`}>
      <Text size="sm">
        Bid <b>{tick?.bid.toFixed(digits) ?? '–'}</b> · Ask <b>{tick?.ask.toFixed(digits) ?? '–'}</b>
      </Text>
      <form onSubmit={submit}>
        <Stack gap="sm">
          <Inputs
            fields={FIELDS}
            typed={typed}
            problems={tried ? problems : {}}
            onChange={(change) => setTyped({ ...typed, ...change })}
          />
          {reviewed.error && <Warnings texts={[reviewed.error.message]} color="red" />}
          <Button type="submit" loading={reviewed.isPending}>
            Review order
          </Button>
        </Stack>
      </form>
      <Modal
        opened={order !== undefined}
        onClose={reviewed.reset}
        title={`Order on ${named}`}
        closeOnClickOutside={false}
      >
        {order && check && (
          <Form
            verb={`Send: ${words(order.type)} ${order.volume} ${symbol}`}
            send={() =>
              once(`${account.id} order ${symbol}`, (header) =>
                http.POST('/v1/accounts/{account}/orders', { params: { path, header }, body: order }),
              )
            }
            onDone={reviewed.reset}
          >
            <Facts
              facts={{
                Price: order.price ?? 'market',
                'Stop loss': level(order.sl ?? 0),
                'Take profit': level(order.tp ?? 0),
                Margin: money(check.result.margin),
              }}
            />
            {sized && <Text size="sm">At the stop, this loses {money(sized.risk, sized.currency)}.</Text>}
            <Warnings texts={[...(sized?.warnings ?? []), ...(check.result.passed ? [] : [check.message])]} />
          </Form>
        )}
      </Modal>
    </Section>
  );
}
