import { Inject, Injectable } from '@nestjs/common';
import { Histogram } from 'prom-client';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { Timings } from '../../platform/timings.js';
import type { AccountRecord, StoredFill } from '../record.entities.js';
import { makerOf } from '../strategy.js';
import { DELAYS, newOrders, SLIPPAGES } from './measured-orders.js';

const BUCKETS_S = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 30];
/** A pip of EURUSD is about one basis point. */
const BUCKETS_BP = [-10, -2, -0.5, 0, 0.5, 1, 2, 5, 10, 25, 100];

const STAGES = {
  signalToArrivalMs: 'signal_to_arrival',
  arrivalToSendMs: 'arrival_to_send',
  sendToAnswerMs: 'send_to_answer',
};
const AGAINST = { againstSignal: 'signal', againstQuote: 'quote', againstLevel: 'level' };

/** No label names a symbol, a broker or a hook, so the number of series does not grow with use. */
@Injectable()
export class QualityMetrics {
  private readonly wanted: boolean;
  private readonly delays: Histogram;
  private readonly slippage: Histogram;

  constructor({ registry }: Timings, @Inject(Config) config: Config) {
    this.wanted = config.METRICS_TOKEN !== undefined;
    this.delays = new Histogram({
      name: 'fillgate_fill_delay_seconds',
      help: "Stages of a filled market order, from its signal to the broker's answer.",
      labelNames: ['stage', 'source', 'money'],
      buckets: BUCKETS_S,
      registers: [registry],
    });
    this.slippage = new Histogram({
      name: 'fillgate_fill_slippage_basis_points',
      help: 'How much worse a fill was than its signal, the quote or its level, in hundredths of a percent of that price.',
      labelNames: ['against', 'source', 'money'],
      buckets: BUCKETS_BP,
      registers: [registry],
    });
  }

  /** To be called once `added` is committed, which only one process can do. `known` were stored before. */
  count({ money, complete }: AccountRecord, added: readonly StoredFill[], known: readonly StoredFill[]): void {
    if (!this.wanted) return;
    for (const { deal, facts, price, quality } of newOrders(added, known, complete, Clock.nowMs())) {
      const labels = { source: makerOf(deal, facts.origin).source, money };
      for (const kind of DELAYS) {
        const ms = quality[kind];
        if (ms !== undefined) this.delays.observe({ stage: STAGES[kind], ...labels }, ms / 1000);
      }
      for (const kind of SLIPPAGES) {
        const wanted = quality[kind]?.price;
        if (wanted === undefined) continue;
        const worseBy = deal.type === 'buy' ? price - wanted : wanted - price;
        this.slippage.observe({ against: AGAINST[kind], ...labels }, (worseBy / wanted) * 10_000);
      }
    }
  }
}
