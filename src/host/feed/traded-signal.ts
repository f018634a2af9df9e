import { Clock, type Timer } from '../../clock/clock.js';
import { TRADED_EVERY_MS } from '../../protocol/feed.js';

/** Tells at once that an account's trades have changed, and of further changes at most once a second. */
export class TradedSignal {
  private pause: Timer | undefined;
  private isOwed = false;

  constructor(private readonly tell: () => void) {}

  noteChange(): void {
    this.isOwed = true;
    if (!this.pause) this.tellIfOwed();
  }

  private tellIfOwed(): void {
    this.pause = this.isOwed ? Clock.after(TRADED_EVERY_MS, () => this.tellIfOwed()).unref() : undefined;
    if (this.isOwed) this.tell();
    this.isOwed = false;
  }
}
