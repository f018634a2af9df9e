import type { Message } from '../instructions/instruction.js';
import type { TargetSettings } from '../instructions/settings.js';
import type { Firing } from '../instructions/firing.js';

/** One alert for one account, with the settings as they were when it arrived. */
export interface Instruction {
  hook: string;
  message: Message;
  firing: Firing;
  settings: TargetSettings;
  /** Nothing is opened after this. */
  enterByMs: number;
}
