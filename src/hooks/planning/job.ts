import type { Firing } from '../lanes/firing.js';
import type { Message } from '../messages/message.js';
import type { TargetSettings } from '../messages/target-settings.js';
import type { Verdict } from './reasons.js';

/** One alert for one account, with the settings as they were when it arrived. */
export interface Job {
  hook: string;
  message: Message;
  firing: Firing;
  settings: TargetSettings;
  /** Nothing is opened after this. */
  enterByMs: number;
  /** Why it may not open anything, if that was known on arrival. Its closing part goes ahead. */
  barred?: Verdict;
  dry?: true;
}

export function slippageOf({ message, settings }: Job): number | undefined {
  return message.slippage ?? settings.slippage;
}

export function commentOf({ message }: Job): string {
  return message.comment ?? message.tag ?? '';
}
