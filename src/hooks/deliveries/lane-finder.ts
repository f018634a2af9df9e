import { Injectable } from '@nestjs/common';
import type { Lane } from '../lanes/book.js';
import { overlap } from '../lanes/marks.js';
import { tickerOf } from '../messages/message.js';
import { isVerdict } from '../planning/reasons.js';
import { scopeOf } from '../planning/scope.js';
import { mapName } from '../messages/chart-name.js';
import { SymbolResolver } from '../symbols/symbol-resolver.js';
import type { Turn } from './turn.js';

/** Finds the lanes that an alert is about. It goes by what their own alerts called the symbol before it asks any map. */
@Injectable()
export class LaneFinder {
  constructor(private readonly resolver: SymbolResolver) {}

  async lanesOf({ book, job: { hook, message }, account, terminal }: Turn): Promise<Lane[]> {
    const { tag, ticker } = scopeOf(message);
    const tagged = book.lanes.filter((lane) => lane.hook === hook && overlap(tag, lane.tag));
    const symbol = 'symbol' in message ? message.symbol : undefined;
    if (symbol === undefined) return tagged;

    const isNamed = ({ chartNames }: Lane) => chartNames.includes(mapName(symbol));
    if (tagged.every(isNamed)) return tagged;

    const resolution = await this.resolver.resolve(account.id, terminal, symbol);
    const resolved = isVerdict(resolution) ? undefined : resolution;
    const found = tagged.filter((lane) => isNamed(lane) || lane.symbol === resolved?.spec.name);
    // A map for the full name says that this feed's ticker is another symbol than another feed's.
    if (found.length > 0 || resolved?.by === 'map') return found;
    return tagged.filter(({ chartNames }) => chartNames.some((name) => tickerOf(name) === ticker));
  }
}
