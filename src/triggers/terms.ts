/** From a trigger's words to its times and its instruction. Pure. Refusals are `invalid_request`, naming the field. */
import { z } from 'zod';
import type { Instruction, OpenInstruction, Portion } from '../execution/instructions/instruction.js';
import { validate } from '../platform/api/validate.js';
import { invalidField } from '../platform/errors.js';
import { OpenWords } from '../trades/words/fields.js';
import {
  entryOf,
  momentOf,
  openInstruction,
  protectionChangeOf,
  type Reading,
} from '../trades/words/to-instruction.js';
import { compact } from '../trading/compact.js';
import type { Trigger } from './trigger.entity.js';
import { DEFAULT_EXPIRY_DAYS, type Then, type TriggerAction, type TriggerWords, type When } from './words.js';

const DAY_MS = 86_400_000;

const PROTECTION = ['sl', 'tp', 'trailing', 'break_even', 'close_at'] as const;
const FIELDS: Record<TriggerAction, readonly (keyof Then)[]> = {
  notify: ['message'],
  open: ['symbol', 'side', 'lots', 'risk', 'entry', ...PROTECTION, 'tag'],
  close: ['symbol', 'side', 'portion', 'tag'],
  close_all: ['tag'],
  cancel: ['symbol', 'side', 'tag'],
  modify: ['symbol', 'side', 'entry', ...PROTECTION, 'tag'],
};

export type Terms = Pick<Trigger, 'firesAt' | 'expiresAt' | 'instruction'>;

export function termsOf({ when, then, expires }: TriggerWords, nowMs: number): Terms {
  const firesAtMs = when.at === undefined ? undefined : momentOf('when.at', when.at, { nowMs });
  // "Monday at 08:00 buy, and close at 17:00" means Monday's 17:00.
  const startMs = firesAtMs ?? nowMs;
  const instruction = instructionOf(then, when, {
    nowMs: startMs,
    within: 'then.',
    startsLater: firesAtMs === undefined,
  });
  const askedMs =
    expires === undefined ? startMs + DEFAULT_EXPIRY_DAYS * DAY_MS : momentOf('expires', expires, { nowMs });
  if (askedMs <= startMs) throw invalidField('expires', 'must be later than when.at');
  return {
    firesAt: firesAtMs === undefined ? null : new Date(firesAtMs),
    expiresAt: new Date(Math.min(askedMs, instruction?.action === 'open' ? usefulUntilMs(instruction) : Infinity)),
    instruction,
  };
}

/** An entry makes no sense once the time has come at which it was to close, or its order to expire. */
function usefulUntilMs({ closeAtMs = Infinity, entry }: OpenInstruction): number {
  const expires = entry?.expires;
  return Math.min(closeAtMs, typeof expires === 'object' && 'atUtcMs' in expires ? expires.atUtcMs : Infinity);
}

function instructionOf({ action, ...given }: Then, when: When, reading: Reading): Instruction | null {
  const stated = compact(given);
  const stray = Object.keys(stated).find((field) => !FIELDS[action].some((taken) => taken === field));
  if (stray)
    throw invalidField(`then.${stray}`, `does not go with ${action}, which takes ${FIELDS[action].join(', ')}`);

  const { symbol = when.symbol, side, tag, portion } = stated;
  if (action === 'notify') return null;
  if (action === 'close_all') return compact({ action, tag });
  if (action === 'cancel') return compact({ action, symbol, side, tag });
  if (symbol === undefined) {
    const advice = action === 'close' ? ', or use close_all for every symbol' : '';
    throw invalidField('then.symbol', `is required${advice}`);
  }
  if (action === 'open') return openingOf({ ...stated, symbol }, when, reading);
  if (action === 'close') {
    const kind: Portion['kind'] = portion?.percent ? 'percent' : 'lots';
    return compact({ action, symbol, side, tag, portion: portion && { kind, value: portion[kind] ?? 0 } });
  }
  const change = compact({
    ...protectionChangeOf(stated, reading),
    entry: stated.entry && entryOf(stated.entry, reading),
  });
  if (Object.keys(change).length === 0)
    throw invalidField('then', `needs one of ${PROTECTION.join(', ')}, entry to modify`);
  return compact({ action, symbol, side, tag, ...change });
}

function openingOf(words: Omit<Then, 'action'>, when: When, reading: Reading): OpenInstruction {
  const cleared = Object.entries(protectionChangeOf(words, reading)).some(([, change]) => change === 'clear');
  if (cleared) throw invalidField('then', 'can clear a level only with modify: leave it out for open');
  const { then } = validate(z.object({ then: OpenWords }), { then: words });
  const opensAt = then.symbol === when.symbol && !then.entry ? (when.above ?? when.below) : undefined;
  if (opensAt !== undefined) refuseWrongSide(then, opensAt);
  return openInstruction(then, reading);
}

/** The broker would refuse such a level, and only when it is too late to correct it. */
function refuseWrongSide({ side, sl, tp = [] }: OpenWords, opensAt: number): void {
  const [losing, gaining] = side === 'buy' ? ['below', 'above'] : ['above', 'below'];
  const gains = (price: number) => (side === 'buy' ? price > opensAt : price < opensAt);
  const where = `${opensAt}, where the ${side} opens`;
  if (sl?.price !== undefined && gains(sl.price)) throw invalidField('then.sl', `must be ${losing} ${where}`);
  if (tp.some(({ price }) => price !== undefined && !gains(price)))
    throw invalidField('then.tp', `must be ${gaining} ${where}`);
}
