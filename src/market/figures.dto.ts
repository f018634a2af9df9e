import { z } from 'zod';
import { TIMEFRAMES } from '../trading/vocabulary.js';
import { ATR_PERIOD } from './figures.js';
import { CandleFilter } from './market.dto.js';

export const FiguresQuery = CandleFilter.pick({ symbol: true, timeframe: true });
export type FiguresQuery = z.infer<typeof FiguresQuery>;

const BidRange = z.object({ high: z.number(), low: z.number(), close: z.number() });

export const FiguresView = z
  .object({
    symbol: z.string().describe("The broker's name."),
    timeframe: z.enum(TIMEFRAMES),
    atr: z
      .number()
      .nullable()
      .describe(`A distance in price: the mean true range of the timeframe's last ${ATR_PERIOD} closed candles.`),
    previous_day: BidRange.extend({ trading_day: z.string() })
      .nullable()
      .describe("The last trading day before today, on the broker's clock."),
    previous_week: BidRange.extend({ first_day: z.string(), last_day: z.string() }).nullable(),
  })
  .meta({ id: 'Figures', description: 'Of bid prices. A figure is null if there is too little history for it.' });
export type FiguresView = z.infer<typeof FiguresView>;
