import { Inject, Injectable } from '@nestjs/common';
import pTimeout from 'p-timeout';
import { Webhook } from 'standardwebhooks';
import { Config } from '../platform/config.js';
import { ApiError, invalid } from '../platform/errors.js';
import { timeOf } from '../platform/ids.js';
import { errorCode } from '../platform/log.js';
import { fetchPublic } from '../platform/outbound.js';
import { Secrets } from '../platform/secrets.js';
import { Channel } from './channel.entities.js';
import { textOf, type Message } from './message.js';

export const SEND_TIMEOUT_MS = 10_000;

export type Address =
  | { kind: 'telegram'; token: string; chat: string }
  | { kind: 'email'; to: string }
  | { kind: 'webhook'; url: string; secret: string };

/** The three ways out. */
@Injectable()
export class Carriers {
  constructor(
    private readonly secrets: Secrets,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** Returns why it failed, if it did. That is in our own words: a library's can hold the URL, and so the token. */
  async send(
    { id, sealedAddress }: Channel,
    message: Message,
  ): Promise<{ why: string; isFinal?: boolean } | undefined> {
    try {
      const address = JSON.parse(this.secrets.open(sealedAddress, id)) as Address;
      const status = await pTimeout(this.carry(address, message), { milliseconds: SEND_TIMEOUT_MS });
      return status === undefined || status < 300
        ? undefined
        : { why: `It answered HTTP ${status}.`, isFinal: [400, 413, 422].includes(status) };
    } catch (error) {
      if (error instanceof ApiError) return { why: error.message };
      if (error instanceof Error && /is not allowed\. Because/.test(error.message)) {
        return { why: 'Its address is private. The operator can allow it with ALLOW_PRIVATE_ADDRESSES.' };
      }
      return { why: `It could not be reached, or refused the message (${errorCode(error) ?? 'no answer in time'}).` };
    }
  }

  private async carry(address: Address, message: Message): Promise<number | undefined> {
    const { subject, text } = textOf(message);
    const post = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      signal: AbortSignal.timeout(SEND_TIMEOUT_MS),
    };
    if (address.kind === 'email') return this.mail(address.to, subject, text, message.id);
    if (address.kind === 'telegram') {
      const body = JSON.stringify({ chat_id: address.chat, text, link_preview_options: { is_disabled: true } });
      const answer = await fetch(`${this.config.TELEGRAM_API_URL.replace(/\/$/, '')}/bot${address.token}/sendMessage`, {
        ...post,
        body,
      });
      await answer.body?.cancel();
      return answer.status;
    }
    const now = new Date();
    const body = JSON.stringify({ type: 'notices', timestamp: timeOf(message.id).toISOString(), data: message.events });
    const signed = {
      'webhook-id': message.id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(address.secret).sign(message.id, now, body),
    };
    const answer = await fetchPublic(
      address.url,
      { ...post, headers: { ...post.headers, ...signed }, body },
      this.config.ALLOW_PRIVATE_ADDRESSES,
    );
    await answer.arrayBuffer().catch(() => undefined);
    return answer.status;
  }

  private async mail(to: string, subject: string, text: string, id: string): Promise<undefined> {
    const { SMTP_URL: url, MAIL_FROM: from } = this.config;
    if (!url) throw invalid('kind cannot be email until the operator sets SMTP_URL.');
    const { createTransport } = await import('nodemailer');
    const timeouts = {
      connectionTimeout: SEND_TIMEOUT_MS,
      greetingTimeout: SEND_TIMEOUT_MS,
      socketTimeout: SEND_TIMEOUT_MS,
    };
    await createTransport({ url, ...timeouts }).sendMail({ from, to, subject, text, messageId: `<${id}@fillgate>` });
  }
}
