import { Injectable, type OnModuleInit } from '@nestjs/common';
import { BoundedCache } from '../clock/bounded-cache.js';
import { ApiError } from '../platform/errors.js';
import { Extensions, extensionPoint, type MethodOf } from '../platform/extensions.js';
import { TerminalFailure } from '../protocol/failure.js';
import type { RemoteTerminal } from '../terminal/remote-terminal.js';
import type { SymbolSpec } from '../trading/records.js';
import { isPlainName } from '../trading/vocabulary.js';
import { similarNames } from './spelling.js';

const MAX_CATALOGUES = 100;
const KEEP_MS = 60_000;

/** Marks the method that finds the broker's symbol for a chart's name, as for a trade. Undefined if none is clear. */
export const ResolvesSymbols =
  extensionPoint<(terminal: RemoteTerminal, name: string) => Promise<string | undefined>>('ResolvesSymbols');

/** Tells how the broker spells a symbol. A near miss is named and never traded: EURUSD and EURUSD.r can be different contracts. */
@Injectable()
export class SpellingService implements OnModuleInit {
  private resolve?: MethodOf<typeof ResolvesSymbols>;
  /** By account. A catalogue is slow to read, and a program that misspells a symbol does so again and again. */
  private readonly names = new BoundedCache<string, string[], RemoteTerminal>({
    max: MAX_CATALOGUES,
    ttl: KEEP_MS,
    ignoreFetchAbort: true,
    fetchMethod: (_account, _stale, { context: terminal }) => readNames(terminal),
  });

  constructor(private readonly extensions: Extensions) {}

  onModuleInit(): void {
    this.resolve = this.extensions.all(ResolvesSymbols)[0]?.run;
  }

  /** For reading prices: the name itself if the broker has it, or else the symbol that a trade in that name would use. */
  async meantBy(terminal: RemoteTerminal, name: string): Promise<string> {
    if (await terminal.findSymbol(name)) return name;
    return (await this.resolve?.(terminal, name)) ?? name;
  }

  /** Returns the result of `reading`. If the broker lacks the symbol, the refusal names similar ones. */
  async suggesting<Result>(terminal: RemoteTerminal, symbol: string, reading: Promise<Result>): Promise<Result> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof TerminalFailure) || error.code !== 'no_such_symbol') throw error;
      const similar = await this.namesLike(terminal, symbol).catch(() => []);
      const advice = similar.length > 0 ? `It has ${similar.join(', ')}.` : 'Search for it with list_symbols.';
      throw new ApiError('no_such_symbol', `The broker has no symbol with exactly this name. ${advice}`);
    }
  }

  specOf(terminal: RemoteTerminal, symbol: string): Promise<SymbolSpec> {
    return this.suggesting(terminal, symbol, terminal.call('symbol', { symbol }));
  }

  /**
   * For a list that is filtered by symbol. Throws if the filter is a misspelling of a listed symbol, since an empty
   * list would mislead.
   */
  async refuseNearMiss(terminal: RemoteTerminal, symbol: string | undefined, items: readonly { symbol: string }[]) {
    if (symbol === undefined || items.some((item) => item.symbol === symbol)) return;
    if (similarNames(symbol, [...new Set(items.map((item) => item.symbol))]).length === 0) return;
    await this.specOf(terminal, symbol);
  }

  /** Mostly the broker's name has a suffix, and is then found without reading the whole catalogue. */
  private async namesLike(terminal: RemoteTerminal, symbol: string): Promise<string[]> {
    const similar = similarNames(symbol, await readNames(terminal, symbol.toUpperCase()));
    if (similar.length > 0) return similar;
    return similarNames(symbol, (await this.names.fetch(terminal.account, { context: terminal })) ?? []);
  }
}

async function readNames(terminal: RemoteTerminal, like?: string): Promise<string[]> {
  return (await terminal.call('symbols', { like })).map(({ name }) => name).filter(isPlainName);
}
