/** What is typed into the message builder, valid or not. */

const LEVEL_UNITS = {
  pips: 'pips',
  points: 'points',
  price: 'as a price',
  percent: '% of price',
  distance: 'price distance',
};
const TARGET_UNITS = { ...LEVEL_UNITS, r: 'R' };
const DISTANCE_UNITS = { pips: 'pips', points: 'points', percent: '% of price', distance: 'price distance', r: 'R' };

/** Each choice's labels, by value. The first is the one that a new draft has. */
export const OPTIONS = {
  mode: { indicator: 'An indicator', strategy: 'A strategy' },
  action: {
    open: 'Open',
    close: 'Close',
    reverse: 'Reverse',
    modify: 'Change stops',
    cancel: 'Cancel orders',
    close_all: 'Close everything',
    kill_switch: 'Kill switch',
  },
  side: { buy: 'Buy', sell: 'Sell' },
  heldSide: { all: 'Both', buy: 'Buys only', sell: 'Sells only' },
  sizeUnit: { lots: 'lots', risk_percent: '% at risk', risk_amount: 'money at risk' },
  portionUnit: { percent: '% of it', lots: 'lots' },
  slUnit: LEVEL_UNITS,
  tpUnit: TARGET_UNITS,
  trailingUnit: DISTANCE_UNITS,
  triggerUnit: DISTANCE_UNITS,
  entryType: { market: 'At the market', limit: 'Limit order', stop: 'Stop order', stop_limit: 'Stop-limit order' },
  entryUnit: { price: 'as a price', offset_pips: 'pips away', offset_points: 'points away' },
  trailing: { off: 'Leave as it is', set: 'Set', clear: 'Remove' },
  breakEven: { off: 'Leave as it is', set: 'Set', clear: 'Remove' },
};

// prettier-ignore
export const TEXTS = [
  'symbol', 'size', 'portion', 'sl', 'tp', 'entryAt', 'limit', 'expires', 'distance', 'step', 'start', 'trigger', 'offset',
  'buffer', 'closeAt', 'tag', 'src',
] as const;

export type ChoiceName = keyof typeof OPTIONS;
export type TextName = (typeof TEXTS)[number];

export interface Rung {
  value: string;
  unit: keyof typeof TARGET_UNITS;
  part: string;
}

export type Draft = { [Name in ChoiceName]: keyof (typeof OPTIONS)[Name] } & Record<TextName, string> & {
    rungs: Rung[];
    /** The ids of the targets that it is for. With none, it is for all. */
    accounts: string[];
  };

export function newDraft(src: string): Draft {
  const choices = Object.entries(OPTIONS).map(([name, labels]) => [name, Object.keys(labels)[0]]);
  const blank = Object.fromEntries([...choices, ...TEXTS.map((name) => [name, ''])]) as Draft;
  return { ...blank, size: '0.1', src, rungs: [], accounts: [] };
}

export const actionOf = ({ mode, action }: Draft) => (mode === 'strategy' ? 'strategy' : action);

/** The parts of the form that the draft's action has. */
export function partsOf(draft: Draft) {
  const does = (...actions: ReturnType<typeof actionOf>[]) => actions.includes(actionOf(draft));
  return {
    symbol: !does('close_all', 'kill_switch'),
    side: does('open', 'reverse'),
    heldSide: does('close', 'modify', 'cancel'),
    size: does('open', 'reverse', 'strategy'),
    portion: does('close'),
    entry: does('open'),
    levels: does('open', 'reverse', 'strategy', 'modify'),
    tag: !does('kill_switch'),
  };
}

/**
 * The same field means something else in another action: an entry's stop makes a change of stops move one. So only a
 * change between two kinds of entry keeps what was typed. Any other keeps where the alert acts.
 */
export function afterEdit(draft: Draft, change: Partial<Draft>): Draft {
  const next = { ...draft, ...change };
  if (actionOf(next) === actionOf(draft) || (partsOf(draft).size && partsOf(next).size)) return next;
  const { mode, action, symbol, tag, src, accounts } = next;
  return { ...newDraft(src), mode, action, symbol, tag, accounts };
}

/** Rungs take the place of the take profit, so the first starts from it. */
export function withRungAdded({ rungs, tp, tpUnit }: Draft): Partial<Draft> {
  const last = rungs.at(-1);
  return { tp: '', rungs: [...rungs, { value: last ? '' : tp, unit: last?.unit ?? tpUnit, part: '' }] };
}
