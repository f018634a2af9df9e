import type { Refusal } from '../../protocol/send.js';
import type { Span } from './log-file.js';
import type { JournalRecord } from './records.js';

export interface IndexedRequest {
  span: Span;
  atMs: number;
  keyHash: string | null;
  /** How an unsent request ended. For one that was sent, the outcome is large and stays on disk. */
  unsent: Refusal | 'barred' | undefined;
}

interface AccountIndex {
  requests: Map<string, IndexedRequest>;
  /** From a key's hash to the request that holds it. */
  keys: Map<string, string>;
  epoch?: { value: number; lifted: boolean; span: Span };
}

/** Which of the journal's records still count, and where they lie. */
export class JournalIndex {
  liveBytes = 0;
  private header: Span | undefined;
  private readonly accounts = new Map<string, AccountIndex>();

  entry(account: string, request: string): IndexedRequest | undefined {
    return this.accounts.get(account)?.requests.get(request);
  }

  holderOf(account: string, keyHash: string): string | undefined {
    return this.accounts.get(account)?.keys.get(keyHash);
  }

  epoch(account: string): number {
    return this.accounts.get(account)?.epoch?.value ?? 0;
  }

  isEngaged(account: string): boolean {
    return this.accounts.get(account)?.epoch?.lifted === false;
  }

  accountIds(): string[] {
    return [...this.accounts.keys()];
  }

  /** The requests whose send began and whose ids sort after this one, in order. */
  sentAfter(account: string, after: string): [string, IndexedRequest][] {
    return [...(this.accounts.get(account)?.requests ?? [])]
      .filter(([request, { unsent }]) => request > after && !unsent)
      .sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** Used both for new records and to replay the file at start-up, so the two cannot disagree. */
  apply(record: JournalRecord, span: Span): void {
    if (record.type === 'journal') {
      this.header = span;
      this.liveBytes += span.bytes;
      return;
    }
    const index = this.indexOf(record.account);
    switch (record.type) {
      case 'request': {
        const { atMs, keyHash, outcome } = record;
        const unsent = outcome.kind === 'refused' ? outcome.reason : undefined;
        this.put(index, record.request, { span, atMs, keyHash, unsent });
        return;
      }
      case 'bar':
        this.put(index, record.request, { span, atMs: record.atMs, keyHash: null, unsent: 'barred' });
        return;
      case 'epoch':
        this.liveBytes += span.bytes - (index.epoch?.span.bytes ?? 0);
        index.epoch = { value: record.epoch, lifted: record.lifted === true, span };
        return;
      case 'forget':
        for (const request of record.requests) this.drop(index, request);
        return;
      default:
        throw new Error('The journal holds a kind of record that this host does not know. Upgrade the host.');
    }
  }

  dropOlderThan(cutoffMs: number): void {
    for (const [account, index] of this.accounts) {
      for (const [request, entry] of index.requests) if (entry.atMs < cutoffMs) this.drop(index, request);
      if (index.requests.size === 0 && !index.epoch) this.accounts.delete(account);
    }
  }

  liveSpans(): Span[] {
    const spans = this.header ? [this.header] : [];
    for (const { epoch, requests } of this.accounts.values()) {
      if (epoch) spans.push(epoch.span);
      for (const entry of requests.values()) spans.push(entry.span);
    }
    return spans;
  }

  private put(index: AccountIndex, request: string, entry: IndexedRequest): void {
    this.drop(index, request);
    index.requests.set(request, entry);
    if (entry.keyHash !== null) index.keys.set(entry.keyHash, request);
    this.liveBytes += entry.span.bytes;
  }

  private drop({ requests, keys }: AccountIndex, request: string): void {
    const entry = requests.get(request);
    if (!entry) return;
    requests.delete(request);
    if (entry.keyHash !== null && keys.get(entry.keyHash) === request) keys.delete(entry.keyHash);
    this.liveBytes -= entry.span.bytes;
  }

  private indexOf(account: string): AccountIndex {
    let index = this.accounts.get(account);
    if (!index) this.accounts.set(account, (index = { requests: new Map(), keys: new Map() }));
    return index;
  }
}
