/** How a notice names a delivery: by what it was to do. Pure. */
import type { NoticeFacts } from '../../platform/notice.entity.js';
import { isPlainName, plainName } from '../../trading/vocabulary.js';
import { tickerOf } from '../instructions/chart-name.js';
import type { Deliverable } from '../instructions/instruction.js';
import type { Delivery } from './delivery.entity.js';

const tickerIn = (instruction: Deliverable) =>
  'symbol' in instruction && instruction.symbol !== undefined ? tickerOf(instruction.symbol) : undefined;

/** Such as "buy GOLD", to follow "could not". */
export function aimOf(instruction: Deliverable): string {
  const ticker = tickerIn(instruction);
  const symbol = ticker === undefined ? 'any symbol' : plainName(ticker);
  switch (instruction.action) {
    case 'open':
      return `${instruction.side ?? 'trade'} ${symbol}`;
    case 'reverse':
      return `reverse to ${instruction.side === 'buy' ? 'long' : 'short'} on ${symbol}`;
    case 'strategy':
      return `go ${instruction.position.to} on ${symbol}`;
    case 'copy':
      return instruction.fill ? `copy a trade in ${symbol}` : `follow a close of ${symbol}`;
    case 'close':
      return `close ${symbol}`;
    case 'close_all':
      return 'close all its positions';
    case 'cancel':
      return ticker === undefined ? 'cancel its orders' : `cancel its orders on ${symbol}`;
    case 'modify':
      return `change the levels on ${symbol}`;
    case 'kill_switch':
      return 'engage the kill switch';
  }
}

/** A ticker is a stranger's text, so only a plain one is passed on. */
export function deliveryFacts({ job: { owner, instruction }, instructionId, tag }: Delivery): NoticeFacts {
  const ticker = tickerIn(instruction);
  const action = instruction.action !== 'copy' ? instruction.action : instruction.fill ? 'open' : 'close';
  return {
    ...(owner.kind === 'hook' ? { hook: owner.id, alert: instructionId } : { instruction: instructionId }),
    ...(owner.kind === 'copier' && { copier: owner.id }),
    symbol: ticker !== undefined && isPlainName(ticker) ? ticker : undefined,
    action,
    tag: action === 'open' ? undefined : (tag ?? undefined),
  };
}
