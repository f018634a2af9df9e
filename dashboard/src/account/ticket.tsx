import { Button, Modal, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type SubmitEvent, useState } from 'react';
import { api, at, type Schemas } from '../api/client';
import { bodyFrom, type Fields, type Typed, typedFrom } from '../ui/fields';
import { Inputs } from '../ui/inputs';
import { Section, Warnings } from '../ui/layout';
import { useAccount } from './context';
import { type Draft, Review, review } from './review';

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

export function Ticket({ symbol: { name: symbol, digits, volume_min } }: { symbol: Schemas['SymbolSummaryView'] }) {
  const { account, path, named } = useAccount();
  const quote = api.useQuery('get', '/v1/accounts/{account}/symbols/{symbol}/tick', at({ ...path, symbol }), {
    refetchInterval: 1000,
  });
  const tick = quote.isError ? undefined : quote.data;
  const [typed, setTyped] = useState(() => typedFrom(FIELDS, { size: volume_min }));
  const [tried, setTried] = useState(false);
  const { body, problems } = bodyFrom(FIELDS, typed);
  const reviewed = useMutation({ mutationFn: () => review(account, { ...body, symbol } as Draft) });

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setTried(true);
    if (Object.keys(problems).length === 0 && !reviewed.isPending) reviewed.mutate();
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
        opened={reviewed.isSuccess}
        onClose={reviewed.reset}
        title={`Order on ${named}`}
        closeOnClickOutside={false}
      >
        {reviewed.data && <Review first={reviewed.data} onDone={reviewed.reset} />}
      </Modal>
    </Section>
  );
}
