/** The message that TradingView itself writes into a strategy's alert. Every hook takes it. */
import Big from 'big.js';
import type { Stance, StrategyInstruction } from '../../execution/instructions/instruction.js';
import { compact } from '../../trading/compact.js';
import { Field } from './field.js';
import { refuse } from './problem.js';
import { readSymbol, tagFor } from './values.js';

/** Such as `Trend (10, 3): order buy @ 3 filled on EURUSD. New strategy position is 3`, with its spaces made single. */
const ORDER_FILL =
  /^(?:([^{].*): )?order (\S+) ?@ ?(\S+) filled on (.{1,128}?)\. New strategy position is (\S+?)\.?( .*)?$/i;
/** The last brackets of the title, which can hold one more pair. */
const INPUTS = /\((?:[^()]|\([^()]*\))*\)$/;
/** TradingView's numbers have binary tails, so an order can miss the position that it closed by a hair. */
const NEGLIGIBLE = 1e-9;

export function isOrderFill(text: string): boolean {
  return partsOf(text) !== undefined;
}

/** Undefined for any other text. */
export function readOrderFill(text: string): StrategyInstruction | undefined {
  const parts = partsOf(text);
  if (!parts) return undefined;
  const [, title = '', action, contracts, ticker, size, rest] = parts;
  if (rest) refuse("Text follows TradingView's default message, and would be passed over. Remove one or the other.");

  const side = new Field('order', action).word(['buy', 'sell']);
  const ordered = Big(new Field('@', contracts).positive());
  const stated = new Field('New strategy position', size).number();
  const after = withoutTail(Big(Math.abs(stated) > 1e15 ? refuse('The position is too large.') : stated), ordered);
  const before = withoutTail(side === 'buy' ? after.minus(ordered) : after.plus(ordered), ordered);
  // The inputs are left out of the tag, so that an alert made anew with other inputs finds its position.
  const name = title.replace(INPUTS, '').trim();
  return compact<StrategyInstruction>({
    action: 'strategy',
    symbol: readSymbol(new Field('filled on', ticker)),
    position: {
      from: stanceOf(before),
      fromSize: before.abs().toNumber(),
      to: stanceOf(after),
      size: after.abs().toNumber(),
    },
    tag: name === '' ? undefined : tagFor(name),
  });
}

function partsOf(text: string): RegExpExecArray | undefined {
  return ORDER_FILL.exec(text.replace(/\s+/g, ' ')) ?? undefined;
}

function withoutTail(contracts: Big, ordered: Big): Big {
  return contracts.abs().lt(ordered.times(NEGLIGIBLE)) ? Big(0) : contracts;
}

function stanceOf(contracts: Big): Stance {
  return contracts.eq(0) ? 'flat' : contracts.gt(0) ? 'long' : 'short';
}
