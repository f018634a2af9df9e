import type { Schemas } from '../api/client';

export type InstructionState = Schemas['Instruction']['state'] | Schemas['AccountOutcome']['state'];
type Words = [label: string, tone: 'teal' | 'yellow' | 'red' | 'gray'];

const STATES: Record<InstructionState, Words> = {
  awaiting_approval: ['Waits for approval', 'yellow'],
  queued: ['Under way', 'yellow'],
  running: ['Under way', 'yellow'],
  unknown: ['Outcome unknown', 'yellow'],
  done: ['Done', 'teal'],
  nothing_to_do: ['Nothing to do', 'gray'],
  partial: ['Partly done', 'yellow'],
  refused: ['Refused', 'red'],
  failed: ['Failed', 'red'],
  not_done: ['Not done', 'red'],
};

export function stateInWords(state: InstructionState, isTest?: boolean): Words {
  const [label, tone] = STATES[state];
  if (!isTest || state === 'queued' || state === 'running' || state === 'nothing_to_do') return [label, tone];
  if (state === 'partial') return ['Would go through in part', tone];
  return [tone === 'red' ? 'Would not go through' : 'Would go through', tone];
}
