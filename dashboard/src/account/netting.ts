/** On a netting account a symbol has one position, and every order changes it. */
import { difference, sum } from '../../../src/trading/grid';
import { tighterStop } from '../../../src/trading/stops';
import { answerOf, at, http, type Schemas } from '../api/client';
import type { WritePrice } from './prices';

type Held = Pick<Schemas['PositionView'], 'type' | 'volume' | 'sl'>;
type Order = Pick<Schemas['TradeRequest'], 'action' | 'type' | 'volume' | 'price' | 'sl'>;

interface NettedEffect {
  kind: 'adds' | 'reduces' | 'closes' | 'turns' | 'follows';
  text: string;
}

/** Null where the order would open a position of its own. */
export async function nettedPosition(account: string, marginMode: string | null | undefined, symbol: string) {
  if (marginMode === 'hedging') return null;
  const positions = await answerOf(http.GET('/v1/accounts/{account}/positions', at({ account })));
  return positions.find((position) => position.symbol === symbol) ?? null;
}

export function effectOn(held: Held, order: Order, write: WritePrice): NettedEffect {
  const side = order.type.startsWith('buy') ? 'buy' : 'sell';
  const it = order.action === 'deal' ? 'This' : 'If it fills as things stand, this';
  const position = `the open ${held.type} of ${held.volume} lots`;
  const left = difference(held.volume, order.volume);
  if (side === held.type && order.action !== 'deal' && tighterStop(side, order.price, held.sl) === held.sl) {
    const text = `The stop of ${position}, at ${write(held.sl)}, is reached first. This then opens a position of its own.`;
    return { kind: 'follows', text };
  }
  if (side === held.type) {
    const sl = tighterStop(side, order.sl, held.sl);
    const whose = sl === held.sl ? "The position's" : "This order's";
    const stop = sl ? `${whose} stop at ${write(sl)} stands for all of it.` : 'None of it has a stop.';
    return { kind: 'adds', text: `${it} adds to ${position}, making ${sum([held.volume, order.volume])}. ${stop}` };
  }
  if (left > 0) {
    const stop = held.sl ? `Its stop stays at ${write(held.sl)}.` : 'It has no stop.';
    return { kind: 'reduces', text: `${it} reduces ${position} to ${left}, and opens nothing. ${stop}` };
  }
  if (left === 0) return { kind: 'closes', text: `${it} closes ${position}, and opens nothing.` };
  const stop = order.sl ? `with its stop at ${write(order.sl)}` : 'without a stop';
  return { kind: 'turns', text: `${it} turns ${position} round, into a ${side} of ${-left} lots ${stop}.` };
}
