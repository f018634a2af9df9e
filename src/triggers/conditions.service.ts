import { Injectable } from '@nestjs/common';
import type { Account } from '../accounts/account.entity.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { PLAIN_WORDING } from '../execution/instructions/owner.js';
import { isVerdict, type Verdict } from '../execution/instructions/reasons.js';
import { SymbolResolver } from '../execution/symbols/symbol-resolver.js';
import { ApiError, invalidField } from '../platform/errors.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import { plainName } from '../trading/vocabulary.js';
import { openProfit, readBid, type Levels } from './gauge.js';
import type { Trigger } from './trigger.entity.js';
import type { TriggerWords, When } from './words.js';

/** Less than any step of a price or of money. */
const JUST_BEYOND = 1e-9;

export type Condition = Pick<Trigger, 'watches' | 'symbol' | 'above' | 'below'>;

/** Checks a new trigger against the terminal: that its symbols exist, and that its condition does not hold already. */
@Injectable()
export class Conditions {
  constructor(
    private readonly accounts: AccountsService,
    private readonly resolver: SymbolResolver,
  ) {}

  async check(account: Account, { when, then }: TriggerWords): Promise<Condition> {
    const terminal = this.accounts.terminalOf(account);
    // These do not wait for a terminal that is away, so that a timed exit can be set meanwhile.
    await this.refuseUnknown(terminal, 'then.symbol', then.symbol);
    if (when.at === undefined) return this.checkLevel(terminal, when);
    await this.refuseUnknown(terminal, 'when.symbol', when.symbol);
    return { watches: 'time', symbol: null, above: null, below: null };
  }

  private async checkLevel(terminal: RemoteTerminal, when: When): Promise<Condition> {
    terminal.assertConnected();
    const resolved = when.symbol && (await this.resolver.resolve(terminal, when.symbol, PLAIN_WORDING));
    if (resolved && isVerdict(resolved)) throw unknownSymbol('when.symbol', resolved);
    const symbol = resolved ? resolved.spec.name : null;

    if (symbol !== null && (when.above ?? when.below) !== undefined) {
      const bid = await readBid(terminal, symbol);
      if (bid === undefined) throw new ApiError('no_price', `${plainName(symbol)} has no price now. Try again later.`);
      const now = `the bid of ${plainName(symbol)} is ${bid}`;
      return { watches: 'price', symbol, ...levelsFrom(bid, when, ['above', 'below'], now) };
    }
    const profit = openProfit(await terminal.call('positions', {}), symbol) ?? 0;
    const now = `the open profit is ${profit}, and a loss is negative`;
    return { watches: 'profit', symbol, ...levelsFrom(profit, when, ['profit_above', 'profit_below'], now) };
  }

  private async refuseUnknown(terminal: RemoteTerminal, field: string, name: string | undefined): Promise<void> {
    const verdict = name && (await this.resolver.check(terminal, name, PLAIN_WORDING));
    if (verdict) throw unknownSymbol(field, verdict);
  }
}

function unknownSymbol(field: string, { message }: Verdict): ApiError {
  return invalidField(field, `cannot be used. ${message.replace(/\.$/, '')}`);
}

/** A level that has been passed is most often the wrong direction. One that equals the value has to be passed. */
function levelsFrom(
  value: number,
  when: When,
  [up, down]: ['above', 'below'] | ['profit_above', 'profit_below'],
  now: string,
): Levels {
  const [above = null, below = null] = [when[up], when[down]];
  if (above !== null && value > above)
    throw invalidField(`when.${up}`, `holds already: ${now}. To wait for a fall to ${above}, use ${down}`);
  if (below !== null && value < below)
    throw invalidField(`when.${down}`, `holds already: ${now}. To wait for a rise to ${below}, use ${up}`);
  const hair = JUST_BEYOND * Math.max(1, Math.abs(value) / 1000);
  return { above: above === value ? value + hair : above, below: below === value ? value - hair : below };
}
