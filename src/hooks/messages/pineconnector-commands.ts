/** What each of PineConnector's commands asks for, apart from its parameters. */
import type { ModifyInstruction, OpenInstruction, Portion } from '../../execution/instructions/instruction.js';
import type { Side } from '../../trading/vocabulary.js';
import type { SwitchMessage } from './message.js';

export type PineCommand =
  | { action: 'open'; side: Side; pending?: 'limit' | 'stop'; first?: OpenInstruction['first'] }
  | { action: 'close'; side?: Side; portion?: Portion['kind'] }
  | { action: 'cancel'; side: Side }
  | { action: 'modify'; side: Side; only: ModifyInstruction['only'] }
  | { action: 'close_all'; halts?: true }
  | { action: SwitchMessage['action'] };

const SIDES = [
  { side: 'buy', stance: 'long', animal: 'bull' },
  { side: 'sell', stance: 'short', animal: 'bear' },
] as const;

const CLOSED_FIRST: { long: string; short: string; close: Side[] }[] = [
  { long: 'closelong', short: 'cl', close: ['buy'] },
  { long: 'closeshort', short: 'cs', close: ['sell'] },
  { long: 'closelongshort', short: 'cls', close: ['buy', 'sell'] },
];

function* commands(): Generator<[string, PineCommand]> {
  yield ['closeall', { action: 'close_all' }];
  yield ['closealleaoff', { action: 'close_all', halts: true }];
  yield ['eaoff', { action: 'halt' }];
  yield ['eaon', { action: 'resume' }];
  yield ['closelongshort', { action: 'close' }];
  for (const { side, stance, animal } of SIDES) {
    const open = { action: 'open', side } as const;
    for (const name of [side, stance, animal, `${animal}ish`]) yield [name, open];
    yield [`close${stance}`, { action: 'close', side }];
    yield [`close${stance}vol`, { action: 'close', side, portion: 'lots' }];
    yield [`close${stance}pct`, { action: 'close', side, portion: 'percent' }];
    yield [`cancel${stance}`, { action: 'cancel', side }];
    yield [`newsltp${stance}`, { action: 'modify', side, only: 'positions' }];
    yield [`close${stance}${side}`, { ...open, first: { close: [side], cancel: [] } }];
    for (const { long, short, close } of CLOSED_FIRST) {
      const command = { ...open, first: { close, cancel: [] } };
      yield [`${long}open${stance}`, command];
      yield [`${short}+o${stance.charAt(0)}`, command];
    }
    for (const pending of ['limit', 'stop'] as const) {
      yield [`${side}${pending}`, { ...open, pending }];
      yield [`cancel${stance}${side}${pending}`, { ...open, pending, first: { close: [], cancel: [side] } }];
      yield [`newsltp${side}${pending}`, { action: 'modify', side, only: `${side}_${pending}` }];
    }
  }
}

export const COMMANDS: ReadonlyMap<string, PineCommand> = new Map(commands());
