import { Alert, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { Side } from '../../../src/trading/vocabulary';
import { cureFor } from '../../../src/wording/cures';
import { answerOf, at, http, type Schemas } from '../api/client';
import { mayHaveBeenTaken } from '../api/doubts';
import { CureButton } from '../ui/failure';
import { Form } from '../ui/form';
import { money, words } from '../ui/format';
import { Facts, Warnings } from '../ui/layout';
import { Sentence } from '../ui/sentence';
import { useAccount } from './context';
import { type Draft, type Market, type Order, orderFrom } from './draft';
import { effectOn, nettedPosition } from './netting';
import { usePriceWriter, withAdvicePricesWritten, writingPrices } from './prices';
import { profitAt } from './profit';
import { sendTrade } from './send-trade';

interface Asked {
  market: Market;
  marginMode: string | null | undefined;
  draft: Draft;
  side: Side;
}
type Reviewed = Awaited<ReturnType<typeof review>>;

const REFRESH_MS = 1000;
/** Figures that are older cannot be confirmed. */
const FRESH_MS = 4000;

/** Works the order out, unless it is `fixed`, and has the broker check it. Nothing is sent. */
export async function review(asked: Asked, fixed?: Order) {
  const { market, marginMode, draft, side } = asked;
  const { account } = market;
  const { order, warnings } = fixed ? { order: fixed, warnings: [] } : await orderFrom(market, draft, side);
  const [check, held] = await Promise.all([
    answerOf(http.POST('/v1/accounts/{account}/orders/check', { ...at({ account }), body: order })),
    nettedPosition(account, marginMode, order.symbol),
  ]);
  const entry = check.sent.price;
  // The order can be judged without this figure.
  const atTarget = await profitAt(account, { ...order, side, entry }, order.tp ?? entry).catch(() => undefined);
  return { asked, order, check, held, atTarget, warnings };
}

/** Not the query's own `isStale`, which every sent form sets, however new the figures are. */
function useIsOld(readAtMs: number): boolean {
  const [old, setOld] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setOld(readAtMs), readAtMs + FRESH_MS - Date.now());
    return () => clearTimeout(timer);
  }, [readAtMs]);
  return old === readAtMs;
}

/** Works the order out again while it is open, so that lots from a risk and levels from pips follow the price. */
export function Review({ first, onDone }: { first: Reviewed; onDone: () => void }) {
  const { account, path } = useAccount();
  // Until the outcome of a send is known, its lots and levels must not change: a retry has to be the same order.
  const [sent, setSent] = useState<Order>();
  const { data, error, dataUpdatedAt } = useQuery({
    queryKey: ['review', first.asked.side, first.order],
    queryFn: () => review(first.asked, sent),
    initialData: first,
    refetchInterval: REFRESH_MS,
    staleTime: FRESH_MS,
    gcTime: 0,
  });
  const order = sent ?? data.order;
  const isFresh = !useIsOld(dataUpdatedAt) && !error;
  const write = usePriceWriter(account.id, order.symbol);

  async function send() {
    setSent(order);
    try {
      return await sendTrade(account.id, `order ${order.symbol}`, (header) =>
        http.POST('/v1/accounts/{account}/orders', { params: { path, header }, body: order }),
      ).catch(writingPrices(write));
    } catch (refusal) {
      if (!mayHaveBeenTaken(refusal)) setSent(undefined);
      throw refusal;
    }
  }

  return (
    <Form
      verb={`Send: ${words(order.type)} ${order.volume} ${order.symbol}`}
      color={first.asked.side === 'buy' ? 'teal' : 'red'}
      disabled={!isFresh}
      send={send}
      onDone={onDone}
    >
      <Figures {...data} />
      {/* Once it may have been sent, the check is that of a second order, which the first can have left no room for. */}
      {!sent && !data.check.result.passed && <FailedCheck check={data.check} symbol={order.symbol} />}
      {!isFresh && (
        <Alert color="red">
          These figures are out of date, so the order cannot be sent. <Sentence text={error?.message} />
        </Alert>
      )}
    </Form>
  );
}

function Figures({ order, check, held, atTarget, warnings }: Reviewed) {
  const { account } = useAccount();
  const currency = account.live?.currency;
  const write = usePriceWriter(account.id, order.symbol);
  const level = (price: number) => (price ? write(price) : 'None');
  const effect = held && effectOn(held, { ...check.sent, sl: check.sl }, write);
  const opens = order.price !== undefined || (effect?.kind !== 'reduces' && effect?.kind !== 'closes');
  const loser = effect?.kind === 'adds' ? 'the whole position' : 'this';
  // In a netted position, the target is that of other lots too.
  const net = !effect && order.tp !== undefined ? (atTarget?.net ?? null) : null;
  return (
    <>
      <Facts
        facts={{
          ...(order.price === undefined ? { 'Price now': level(check.sent.price) } : { Price: write(order.price) }),
          ...(opens && { 'Stop loss': level(check.sl), 'Take profit': level(check.sent.tp || (order.tp ?? 0)) }),
          // The broker gives none for an order that it refuses.
          ...(check.result.retcode === 0 && { Margin: money(check.result.margin) }),
          ...(opens && atTarget && atTarget.commission !== 0 && { Commission: money(-atTarget.commission) }),
        }}
      />
      {effect && <Alert color="blue">{effect.text}</Alert>}
      {opens && (
        <Text size="sm">
          {check.sl === 0 && 'Without a stop, its loss has no limit.'}
          {check.sl !== 0 && check.risk === null && 'Its loss at the stop cannot be worked out now.'}
          {check.sl !== 0 && check.risk !== null && `At the stop, ${loser} loses ${money(check.risk, currency)}.`}
          {net !== null && ` At the target, it ${net < 0 ? 'loses' : 'makes'} ${money(Math.abs(net), currency)}.`}
        </Text>
      )}
      <Warnings texts={warnings} />
    </>
  );
}

function FailedCheck({ check: { message, error }, symbol }: { check: Schemas['CheckView']; symbol: string }) {
  const account = useAccount().account.id;
  const write = usePriceWriter(account, symbol);
  const causes = message.replace(/^The check failed\.|Nothing was sent\.$/g, '');
  return (
    <Alert color="yellow" title="Expect this order to be refused">
      <Group justify="space-between" gap="xs">
        <span>
          <Sentence text={withAdvicePricesWritten(causes, write)} facts={{ account }} />
        </span>
        <CureButton cure={cureFor(error, { account })} />
      </Group>
    </Alert>
  );
}
