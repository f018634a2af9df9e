import { Inject, Injectable } from '@nestjs/common';
import { Clock } from '../../clock/clock.js';
import { SpellingService } from '../../market/spelling.service.js';
import { ApiError } from '../../platform/errors.js';
import { Log } from '../../platform/log.js';
import { TerminalFailure } from '../../protocol/failure.js';
import type { RemoteTerminal } from '../../terminal/remote-terminal.js';
import type { TradeIntent } from '../../trading/intent.js';
import type { Breach } from '../../trading/limits.js';
import type { TradeRequest } from '../../trading/records.js';
import { ABOUT_PRICES, ABOUT_RULES, describeRejection } from '../../trading/rejection-facts.js';
import { RETCODE } from '../../trading/retcodes.js';
import type { OrderType } from '../../trading/vocabulary.js';

/** The account's next request waits during these reads, so after this long the rejection is stored without advice. */
const PATIENCE_MS = 1500;

/** Reads the facts that a caller needs to correct a rejected trade. It reads only once there is a rejection. */
@Injectable()
export class RejectionAdvisor {
  constructor(
    private readonly spelling: SpellingService,
    @Inject(Log) private readonly log: Log,
  ) {}

  async onRetcode(terminal: RemoteTerminal, intent: TradeIntent, sent: TradeRequest, retcode: number) {
    const maybeMisspelled = intent.kind === 'place' && retcode === RETCODE.INVALID;
    if (!maybeMisspelled && !ABOUT_RULES.includes(retcode)) return undefined;
    const { symbol } = intent;
    return this.advise(async () => {
      const spec = await this.spelling.specOf(terminal, symbol);
      if (!ABOUT_PRICES.includes(retcode)) return describeRejection({ retcode, request: sent, spec });
      const quote = await terminal.call('tick', { symbol }).catch(() => undefined);
      const type = await typeOf(terminal, intent, sent);
      return type && describeRejection({ retcode, request: { ...sent, type }, spec, quote });
    });
  }

  /**
   * A misspelled symbol shows up as a breach: it is not among the allowed symbols, and has no price by which to check
   * another limit.
   */
  async onBreach(terminal: RemoteTerminal, { kind, symbol }: TradeIntent, { rule, value }: Breach) {
    if (kind !== 'place' || (rule !== 'allowed_symbols' && value !== null)) return undefined;
    return this.advise(async () => {
      await this.spelling.specOf(terminal, symbol);
      return undefined;
    });
  }

  /** Never fails: the outcome must be recorded whatever becomes of the advice. */
  private async advise(read: () => Promise<string | undefined>): Promise<string | undefined> {
    try {
      return await Clock.timeout(read(), { milliseconds: PATIENCE_MS, message: false });
    } catch (err) {
      if (err instanceof ApiError && err.code === 'no_such_symbol') return err.message;
      if (!(err instanceof TerminalFailure)) this.log.error({ err }, 'Could not explain a rejection');
      return undefined;
    }
  }
}

/** A change goes to MT5 without the type of the order or position that it changes. */
async function typeOf(
  terminal: RemoteTerminal,
  intent: TradeIntent,
  sent: TradeRequest,
): Promise<OrderType | undefined> {
  if (intent.kind === 'levels') return intent.side;
  if (intent.kind !== 'modify') return sent.type;
  return (await terminal.call('orders', {})).find(({ ticket }) => ticket === intent.order)?.type ?? undefined;
}
