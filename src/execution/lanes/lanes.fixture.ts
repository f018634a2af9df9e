/** Records for the tests of lanes and plans, with only what a test cares about spelt out. */
import type { Position, SymbolSpec } from '../../trading/records.js';
import type { Firing } from '../instructions/firing.js';
import type { Holding, Lane } from './ownership.js';
import type { LiveLane } from './reconcile.js';

export const SPEC = {
  name: 'EURUSD',
  digits: 5,
  point: 0.00001,
  tick_size: 0.00001,
  stops_level: 0,
  freeze_level: 0,
  volume_min: 0.01,
  volume_max: 100,
  volume_step: 0.01,
} as SymbolSpec;
export const OWNER = { kind: 'hook', id: 'hk', source: 'hook' } as const;
export const EURUSD = { spec: SPEC, pipSize: 0.0001 };
export const QUOTE = { bid: 1.1, ask: 1.1001 };

/** The instruction that arrived `nth`, of at most nine. */
export const firing = (nth: number, fields: Partial<Firing> = {}): Firing => ({
  id: `a${nth}`,
  receivedMs: 0,
  ...fields,
});

/** A buy of one lot by the first instruction, which opened the position `order`. */
export function aHolding(order: string, fields: Partial<Holding> = {}): Holding {
  const entry = { side: 'buy', pending: false, lots: 1, order, identifier: order } as const;
  return { key: `k${order}`, firing: firing(1), madeAtMs: 0, ...entry, ...fields };
}

export function aLane(holdings: Holding[], fields: Partial<Lane> = {}): Lane {
  return { owner: OWNER, tag: '', symbol: 'EURUSD', chartNames: ['EURUSD'], pipSize: 0.0001, holdings, ...fields };
}

/** A lane that owns the whole of each position. */
export function owning(positions: Position[], fields: Partial<LiveLane> = {}): LiveLane {
  const owned = positions.map((position) => {
    const { identifier, type: side, volume: lots } = position;
    return { position, lots, holdings: [aHolding(identifier, { side, lots })] };
  });
  const lane = aLane(owned.flatMap(({ holdings }) => holdings));
  return { lane, positions: owned, orders: [], unresolved: [], dormant: [], missing: [], ...fields };
}
