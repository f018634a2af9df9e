import { z } from 'zod';
import { IsoTime, line, symbolName } from '../../platform/api/fields.js';
import { mapName } from '../instructions/chart-name.js';
import type { SymbolMap } from './symbol-map.entity.js';

const from = line(128)
  .transform(mapName)
  // Upper case can be longer.
  .refine((name) => name.length <= 128, 'must have at most 128 characters')
  .refine((name) => !name.includes('{{'), 'must be a real symbol, not a placeholder')
  .describe("TradingView's name (BITSTAMP:BTCUSD), or a bare ticker (BTCUSD) for every exchange.");

export const NewSymbolMap = z.object({
  from,
  to: symbolName,
  pipSize: z
    .number()
    .positive()
    .max(1e6)
    .optional()
    .describe('The price distance of one pip. Default: the one that list_broker_symbols shows.'),
  replace: z.boolean().default(true).describe('With false, it is refused if the name has another map already.'),
});
export type NewSymbolMap = z.infer<typeof NewSymbolMap>;

export const OneSymbolMap = z.object({ from });
export type OneSymbolMap = z.infer<typeof OneSymbolMap>;

export const SymbolMapView = z
  .object({ from: z.string(), to: z.string(), pipSize: z.number().nullable(), updated_at: IsoTime })
  .meta({ id: 'SymbolMap' });

export const SavedSymbolMap = SymbolMapView.extend({ warnings: z.array(z.string()) });

export function symbolMapView(map: SymbolMap): z.infer<typeof SymbolMapView> {
  return { from: map.chartName, to: map.brokerName, pipSize: map.pipSize, updated_at: map.updatedAt.toISOString() };
}
