import type { Message } from '../messages/message.js';
import type { TargetSettings } from '../messages/target-settings.js';
import type { Firing } from './firing.js';

/** One alert for one account, with the settings as they were when it arrived. */
export interface Instruction {
  hook: string;
  message: Message;
  firing: Firing;
  settings: TargetSettings;
  /** Nothing is opened after this. */
  enterByMs: number;
}
