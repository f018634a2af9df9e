import { Alert, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { answerOf, at, type BodyOf, http, type Schemas } from '../api/client';
import { mayHaveBeenTaken, once } from '../api/doubts';
import { Form } from '../ui/form';
import { level, money, words } from '../ui/format';
import { Facts, Warnings } from '../ui/layout';
import { useAccount } from './context';
import { effectOn, nettedPosition } from './netting';

type Order = BodyOf<'place_order'>;
export type Draft = Omit<Order, 'volume'> & { size: number; unit: 'lots' | 'risk_percent' | 'risk_amount' };
type Reviewed = Awaited<ReturnType<typeof review>>;

const REFRESH_MS = 1000;
/** Figures that are older cannot be confirmed. */
const FRESH_MS = 4000;

/** Sizes the order and has the broker check it. Nothing is sent. */
export async function review({ id: account, live }: Schemas['AccountStatus'], draft: Draft) {
  const { size, unit, ...terms } = draft;
  const { symbol, sl, price } = terms;
  const side = terms.type.startsWith('buy') ? 'buy' : 'sell';
  if (unit !== 'lots' && sl === undefined) throw new Error('Sizing by risk needs a stop loss.');
  const risk = { symbol, side, [unit]: size, sl, price } as const;
  const sized =
    unit === 'lots'
      ? undefined
      : await answerOf(http.POST('/v1/accounts/{account}/orders/size', { ...at({ account }), body: risk }));
  const order: Order = { ...terms, volume: sized?.volume ?? size };
  const [check, held] = await Promise.all([
    answerOf(http.POST('/v1/accounts/{account}/orders/check', { ...at({ account }), body: order })),
    nettedPosition(account, live?.margin_mode, symbol),
  ]);
  return { draft, order, check, held, warnings: sized?.warnings ?? [] };
}

/** Works the order out again while it is open, so that one sized by risk follows the price. */
export function Review({ first, onDone }: { first: Reviewed; onDone: () => void }) {
  const { account, path } = useAccount();
  // Until the outcome of a send is known, its lots must not change: a retry has to be the same order.
  const [sent, setSent] = useState<Order>();
  const { data, error, isStale } = useQuery({
    queryKey: ['review', first.draft],
    queryFn: () => review(account, sent ? { ...first.draft, unit: 'lots', size: sent.volume } : first.draft),
    initialData: first,
    refetchInterval: REFRESH_MS,
    staleTime: FRESH_MS,
    gcTime: 0,
  });
  const order = sent ?? data.order;
  const isFresh = !error && !isStale;

  async function send() {
    setSent(order);
    try {
      return await once(`${account.id} order ${order.symbol}`, (header) =>
        http.POST('/v1/accounts/{account}/orders', { params: { path, header }, body: order }),
      );
    } catch (refusal) {
      if (!mayHaveBeenTaken(refusal)) setSent(undefined);
      throw refusal;
    }
  }

  return (
    <Form
      verb={`Send: ${words(order.type)} ${order.volume} ${order.symbol}`}
      disabled={!isFresh}
      send={send}
      onDone={onDone}
    >
      <Figures {...data} currency={account.live?.currency} />
      {!isFresh && (
        <Alert color="red">These figures are out of date, so the order cannot be sent. {error?.message}</Alert>
      )}
    </Form>
  );
}

function Figures({ order, check, held, warnings, currency }: Reviewed & { currency: string | null | undefined }) {
  const effect = held && effectOn(held, { ...check.sent, sl: check.sl });
  const opens = order.price !== undefined || (effect?.kind !== 'reduces' && effect?.kind !== 'closes');
  const loser = effect?.kind === 'adds' ? 'the whole position' : 'this';
  return (
    <>
      <Facts
        facts={{
          Price: order.price ?? `${level(check.sent.price)} now`,
          ...(opens && { 'Stop loss': level(check.sl), 'Take profit': level(check.sent.tp || (order.tp ?? 0)) }),
          Margin: money(check.result.margin),
        }}
      />
      {effect && <Alert color="blue">{effect.text}</Alert>}
      {opens && (
        <Text size="sm">
          {check.sl === 0 && 'Without a stop, its loss has no limit.'}
          {check.sl !== 0 && check.risk === null && 'Its loss at the stop cannot be worked out now.'}
          {check.sl !== 0 && check.risk !== null && `At the stop, ${loser} loses ${money(check.risk, currency)}.`}
        </Text>
      )}
      <Warnings texts={[...warnings, ...(check.result.passed ? [] : [check.message])]} />
    </>
  );
}
