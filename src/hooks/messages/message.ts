/** What the reader of each format makes of an alert's text. Alerts store it, so a field never changes its meaning. */
import type { ACCOUNT_FIGURES, Instruction, InstructionBase } from '../../execution/instructions/instruction.js';
import { SIZE_KINDS } from '../../trading/sizing.js';

export const FORMATS = ['fillgate', 'pineconnector', 'traderspost'] as const;

export type Format = (typeof FORMATS)[number];

/** PineConnector's switch: `halt` stops a hook's entries, and `resume` allows them again. Neither has a delivery. */
export const SWITCH_ACTIONS = ['halt', 'resume'] as const;

/** What PineConnector's `risk=` can mean. */
export const LEGACY_SIZE_KINDS = [...SIZE_KINDS, 'margin_percent', 'lots_per_10000'] as const;

export interface SwitchMessage extends InstructionBase {
  action: (typeof SWITCH_ACTIONS)[number];
}

/** What concerns the alert itself, rather than its trade. */
export interface Envelope {
  sentAtMs?: number;
  sourceSeq?: number;
  src?: string;
  /** Account ids or targets' short names, as typed. */
  accounts?: string[];
  test?: true;
}

export type Message = (Instruction | SwitchMessage) & Envelope;

/** What PineConnector's parameters mean on a hook. Its own EA keeps this in its settings. */
export interface LegacyUnits {
  risk?: (typeof LEGACY_SIZE_KINDS)[number];
  /** For `sl=` and `tp=`. */
  levels?: 'pips' | 'price' | 'percent';
  /** For `price=`. */
  entry?: 'pips' | 'price' | 'percent';
  accfilter?: (typeof ACCOUNT_FIGURES)[number];
  /** The percentage that `closelongpct` and `closeshortpct` close when they have no `pct=`. */
  pct?: number;
}

/** `problem` tells the trader what to change. Of the sender's text it quotes only short, plain names, since models read it. */
export type Reading = { message: Message } | { problem: string };

export function unreadableOf(message: Message): string | undefined {
  return 'unreadable' in message ? message.unreadable : undefined;
}

/** It halts or resumes the hook, and goes to no account. */
export function isSwitch(message: Message): message is SwitchMessage & Envelope {
  return SWITCH_ACTIONS.some((action) => action === message.action);
}
