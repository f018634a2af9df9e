import { Box, Button, Modal, SimpleGrid, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Side } from '../../../src/trading/vocabulary';
import { counted } from '../../../src/wording/for-person';
import { api, at, Refusal, type Schemas } from '../api/client';
import { Failure } from '../ui/failure';
import { bodyFrom, type Fields, placeProblems, shown, type Typed, typedFrom } from '../ui/fields';
import { Inputs } from '../ui/inputs';
import { Hint } from '../ui/layout';
import { useAccount } from './context';
import { type Draft, sideFitting } from './draft';
import { Estimate } from './estimate';
import { LEVEL_KINDS, pipsGained, TERM_NAMES } from './levels';
import { Review, review } from './review';

const aboveZero = (value: unknown) => (Number(value) > 0 ? undefined : 'Write a number above 0.');

function fieldsFor(typed: Typed): Fields<Draft> {
  const choice = { required: true, half: true };
  return [
    {
      name: 'kind',
      label: 'Order type',
      required: true,
      half: typed.kind !== 'market',
      options: [
        { value: 'market', label: 'Market' },
        { value: 'limit', label: 'Limit' },
        { value: 'stop', label: 'Stop' },
      ],
    },
    {
      name: 'price',
      label: 'Price',
      kind: 'price',
      ...choice,
      check: aboveZero,
      when: ({ kind }) => kind !== 'market',
    },
    { name: 'size', label: 'Size', kind: 'number', ...choice, check: aboveZero },
    {
      name: 'unit',
      label: 'Size in',
      ...choice,
      options: [
        'lots',
        { value: 'risk_percent', label: '% at risk' },
        { value: 'risk_amount', label: 'money at risk' },
      ],
    },
    ...LEVEL_KINDS.flatMap((name): Fields<Draft> => {
      const kind = typed[`${name}_unit`] === 'pips' ? 'number' : 'price';
      return [
        { name, label: TERM_NAMES[name], kind, half: true, check: aboveZero },
        { name: `${name}_unit`, label: `${TERM_NAMES[name]} in`, ...choice, options: ['price', 'pips'] },
      ];
    }),
  ];
}

/** A number means something else in another unit, so a change of unit empties it. */
const NUMBER_OF_UNIT: Record<string, string> = { unit: 'size', sl_unit: 'sl', tp_unit: 'tp' };

interface Props {
  symbol: Schemas['SymbolView'];
  /** The symbol box holds something else at the moment. */
  isPicking: boolean;
}

export function Ticket({ symbol, isPicking }: Props) {
  const { account, path, named } = useAccount();
  const market = { account: account.id, symbol };
  const quote = api.useQuery(
    'get',
    '/v1/accounts/{account}/symbols/{symbol}/tick',
    at({ ...path, symbol: symbol.name }),
    { refetchInterval: 1000 },
  );
  const tick = quote.isError ? undefined : quote.data;
  const [typed, setTyped] = useState(() => typedFrom(fieldsFor({}), { size: symbol.volume_min }));
  const [tried, setTried] = useState(false);
  const fields = fieldsFor(typed);
  const { body, problems } = bodyFrom(fields, typed);
  const draft = Object.keys(problems).length === 0 ? (body as Partial<Draft> as Draft) : undefined;
  const reviewed = useMutation({
    mutationFn: (asked: { draft: Draft; side: Side }) =>
      review({ ...asked, market, marginMode: account.live?.margin_mode }),
  });
  const told = reviewed.error instanceof Refusal ? reviewed.error.details.problems : undefined;
  const { atFields, elsewhere } = placeProblems(shown(fields, typed), told ?? []);

  const edit = (change: Typed) => {
    const emptied = Object.keys(change).flatMap((name) => NUMBER_OF_UNIT[name] ?? []);
    setTyped({ ...typed, ...change, ...Object.fromEntries(emptied.map((name) => [name, ''])) });
    reviewed.reset();
  };

  const sideButton = (side: Side) => (
    <Button
      h={56}
      color={side === 'buy' ? 'teal' : 'red'}
      disabled={isPicking}
      loading={reviewed.isPending && reviewed.variables.side === side}
      onClick={() => {
        setTried(true);
        if (draft && !reviewed.isPending) reviewed.mutate({ draft, side });
      }}
    >
      <span>
        {side === 'buy' ? 'Buy' : 'Sell'} {typed.kind !== 'market' && typed.kind}{' '}
        <Text span display="block" size="lg" fw={700} lh={1.2}>
          {(typed.kind === 'market' ? tick?.[side === 'buy' ? 'ask' : 'bid'] : draft?.price)?.toFixed(symbol.digits) ??
            '–'}
        </Text>
      </span>
    </Button>
  );

  return (
    <>
      <Inputs fields={fields} typed={typed} problems={{ ...atFields, ...(tried && problems) }} onChange={edit} />
      {/* Its height is kept, so that the buttons do not move under a finger. */}
      <Box mih={62} role="group" aria-label="Estimate">
        {draft && tick && !told && <Estimate market={market} draft={draft} side={sideFitting(draft, tick.bid)} />}
      </Box>
      <SimpleGrid cols={2} spacing="sm">
        {sideButton('sell')}
        {sideButton('buy')}
      </SimpleGrid>
      <Hint>
        {tick
          ? `Spread: ${counted(pipsGained('buy', tick.bid, tick.ask, symbol), 'pip')}. A review comes first.`
          : 'No price at the moment'}
      </Hint>
      {reviewed.error && !told && <Failure error={reviewed.error} />}
      {elsewhere.length > 0 && <Failure error={{ message: elsewhere.join(' ') }} />}
      <Modal
        opened={reviewed.isSuccess}
        onClose={reviewed.reset}
        title={`Order on ${named}`}
        closeOnClickOutside={false}
      >
        {reviewed.data && <Review first={reviewed.data} onDone={reviewed.reset} />}
      </Modal>
    </>
  );
}
