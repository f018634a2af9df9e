import { Inject, Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import { z } from 'zod';
import { Clock } from '../../clock/clock.js';
import { Config } from '../../platform/config.js';
import { Database } from '../../platform/database/database.js';
import { errorCode, Log } from '../../platform/log.js';
import { fetchPublic } from '../../platform/outbound.js';
import { KNOWN_APPS } from './known-apps.js';
import { OAuthRecord, recordId } from './oauth-record.entity.js';
import { limitOAuthQueries } from './query-limit.js';

const MODEL = 'ClientDocument';
const COPY_LIFE_MS = 365 * 86_400_000;
/** The answers by which a publisher takes a document back. Any other failure says nothing about the app. */
const WITHDRAWN = [404, 410];
/** The provider's limit. */
const MAX_DOCUMENT_BYTES = 5 * 1024;

const Document = z.looseObject({ client_id: z.string() });
type Document = z.infer<typeof Document>;

/**
 * The metadata documents of apps whose client id is a URL. Publishers' bot filters refuse whole data centres, so a copy
 * stands in for a document that cannot be fetched: a built-in one, or one kept when a person allowed the app.
 */
@Injectable()
export class ClientDocuments {
  constructor(
    private readonly db: Database,
    @Inject(Config) private readonly config: Config,
    @Inject(Log) private readonly log: Log,
  ) {}

  private get records() {
    return this.db.repository(OAuthRecord);
  }

  /** The provider checks what this returns, a copy too. */
  async find(url: string, signal?: AbortSignal | null): Promise<object | undefined> {
    const id = recordId(MODEL, url);
    const { document, status, code } = await this.fetch(url, signal);
    if (document?.client_id === url) {
      await limitOAuthQueries(() => this.records.update({ id }, { payload: document }));
      return document;
    }
    const isWithdrawn = status !== undefined && WITHDRAWN.includes(status);
    if (isWithdrawn) await limitOAuthQueries(() => this.records.delete({ id }));
    const copy = isWithdrawn ? undefined : await limitOAuthQueries(() => this.copyOf(url));
    this.log.warn(
      { host: URL.parse(url)?.host, status, code, usingCopy: copy !== undefined },
      "An app's metadata document could not be fetched",
    );
    // With a document that names another app, the provider's refusal can say so.
    return copy ?? document;
  }

  /** Only after a consent, so that no stranger can make us store one. */
  async keep(document: Document): Promise<void> {
    const [id, expiresAt] = [recordId(MODEL, document.client_id), new Date(Clock.nowMs() + COPY_LIFE_MS)];
    await this.records.upsert({ id, model: MODEL, payload: document as object, expiresAt }, ['id']);
  }

  /** The built-in one comes first. A kept one may have been made from it, and would hide a later release's. */
  private async copyOf(url: string): Promise<object | undefined> {
    return (
      KNOWN_APPS.find(({ client_id }) => client_id === url) ??
      (await this.records.findOneBy({ id: recordId(MODEL, url), expiresAt: MoreThan(Clock.now()) }))?.payload
    );
  }

  private async fetch(
    url: string,
    signal?: AbortSignal | null,
  ): Promise<{ document?: Document; status?: number; code?: string }> {
    let status: number | undefined;
    try {
      const init = { headers: { accept: 'application/json' }, signal };
      const answer = await fetchPublic(url, init, this.config.ALLOW_PRIVATE_ADDRESSES);
      status = answer.status;
      const text = await answer.text();
      if (status !== 200 || Buffer.byteLength(text) > MAX_DOCUMENT_BYTES) return { status };
      // A bot filter's own page can come with a 200.
      return { status, document: Document.parse(JSON.parse(text)) };
    } catch (error) {
      return { status, code: errorCode(error) };
    }
  }
}
