import { Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { RiskPricing } from '../../market/risk-pricing.service.js';
import { unlessTerminalFailed } from '../../protocol/failure.js';
import { difference } from '../../trading/grid.js';
import { sideOf } from '../../trading/vocabulary.js';
import type { DeliveryRun, RunChange } from './delivery-run.js';
import type { Opened } from './progress.js';

/** An exit may be next in the account's line, and must not wait long for a figure. */
const PATIENCE_MS = 1000;

/** Works out what an entry loses at its stop, once its price, its lots and its stop are final, unless its sizing has. */
@Injectable()
export class LossAtStop {
  constructor(private readonly pricing: RiskPricing) {}

  async measure(run: DeliveryRun): Promise<RunChange[]> {
    const { opened, acted } = run.progress;
    if (!opened?.sl || opened.loss !== undefined || !run.delivery.finishedAt || !(acted || run.job.dry)) return [];
    const pricing = this.price(run, opened).catch(unlessTerminalFailed);
    const loss = await Clock.timeout(pricing, { milliseconds: PATIENCE_MS, message: false });
    return [{ progress: { opened: { ...opened, loss: loss ?? undefined } } }];
  }

  private async price({ account }: DeliveryRun, opened: Opened): Promise<number | null> {
    const { symbol, type, price, sl } = opened;
    const lots = difference(opened.lots, opened.netsOff ?? 0);
    // It only reduces a netted position, and so opens nothing that a stop could be hit on.
    if (lots <= 0) return null;
    const pricer = await this.pricing.pricerFor(account, symbol, []);
    return pricer.total([{ symbol, side: sideOf(type), lots, price, sl }]);
  }
}
