import { Inject, Injectable } from '@nestjs/common';
import fetch from 'node-fetch';
import { Webhook } from 'standardwebhooks';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { Config } from '../platform/config.js';
import { ApiError, invalid } from '../platform/errors.js';
import { timeOf } from '../platform/ids.js';
import { errorCode } from '../platform/log.js';
import { fetchPublic } from '../platform/outbound.js';
import type { Actor } from '../platform/principal.js';
import { Secrets } from '../platform/secrets.js';
import { telegramFailure, webhookFailure, type SendFailure } from './answers.js';
import { Channel } from './channel.entities.js';
import { textOf, type ChannelMessage } from './message.js';

export const SEND_TIMEOUT_MS = 10_000;
const MAX_ANSWER_BYTES = 64 * 1024;
const ITSELF: Actor = { kind: 'system', id: 'notifications' };

export type ChannelAddress =
  | { kind: 'telegram'; token: string; chat: string }
  | { kind: 'email'; to: string }
  | { kind: 'webhook'; url: string; secret: string };

type AddressOf<Kind> = Extract<ChannelAddress, { kind: Kind }>;

export const shownChat = (chat: string) => `chat ${chat}`;

/** Sends a message to a channel: by Telegram, e-mail or webhook. */
@Injectable()
export class ChannelSender {
  constructor(
    private readonly secrets: Secrets,
    private readonly audit: AuditService,
    @Inject(Config) private readonly config: Config,
  ) {}

  /** Returns why it failed, if it did. A library's error is never repeated: it can hold the URL, and so the token. */
  async send(channel: Channel, message: ChannelMessage): Promise<SendFailure | undefined> {
    try {
      return await Clock.timeout(this.deliver(channel, message), { milliseconds: SEND_TIMEOUT_MS });
    } catch (error) {
      if (error instanceof ApiError) return { why: error.message };
      if (error instanceof Error && /is not allowed\. Because/.test(error.message)) {
        return { why: 'Its address is private. The operator can allow it with ALLOW_PRIVATE_ADDRESSES.' };
      }
      return { why: `It could not be reached, or refused the message (${errorCode(error) ?? 'no answer in time'}).` };
    }
  }

  private async deliver(channel: Channel, message: ChannelMessage): Promise<SendFailure | undefined> {
    const address = JSON.parse(this.secrets.open(channel.sealedAddress, channel.id)) as ChannelAddress;
    const { subject, text } = textOf(message, this.config.PUBLIC_URL);
    const signal = Clock.abortAfter(SEND_TIMEOUT_MS);
    if (address.kind === 'email') return this.mail(address.to, subject, text, message.id);
    if (address.kind === 'webhook') return this.webhook(address, message, signal);

    const failure = await this.telegram(address, text, signal);
    if (!failure?.movedTo) return failure;
    // A group gets a new id when Telegram makes it a supergroup, as it does by itself when some settings change.
    const moved = { ...address, chat: failure.movedTo };
    await this.saveChat(channel, moved);
    return this.telegram(moved, text, signal);
  }

  private async telegram({ token, chat }: AddressOf<'telegram'>, text: string, signal: AbortSignal) {
    const answer = await fetch(`${this.config.TELEGRAM_API_URL.replace(/\/$/, '')}/bot${token}/sendMessage`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ chat_id: chat, text, link_preview_options: { is_disabled: true } }),
      size: MAX_ANSWER_BYTES,
      signal,
    });
    return telegramFailure(answer.status, await answer.json().catch(() => undefined), token);
  }

  private async saveChat({ id, workspaceId: workspace }: Channel, address: AddressOf<'telegram'>): Promise<void> {
    const [shownAs, sealedAddress] = [shownChat(address.chat), this.secrets.seal(JSON.stringify(address), id)];
    await this.audit.commit(
      ITSELF,
      { action: 'channel.update', workspace, subject: id, details: { to: shownAs } },
      (manager) => manager.update(Channel, { id }, { shownAs, sealedAddress }),
    );
  }

  private async webhook(address: AddressOf<'webhook'>, message: ChannelMessage, signal: AbortSignal) {
    const now = Clock.now();
    const body = JSON.stringify({ type: 'notices', timestamp: timeOf(message.id).toISOString(), data: message.events });
    const signed = {
      'webhook-id': message.id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(address.secret).sign(message.id, now, body),
    };
    const answer = await fetchPublic(
      address.url,
      { method: 'POST', headers: { 'content-type': 'application/json', ...signed }, body, signal },
      this.config.ALLOW_PRIVATE_ADDRESSES,
    );
    await answer.arrayBuffer().catch(() => undefined);
    return webhookFailure(answer.status, answer.headers.get('retry-after'), Clock.nowMs());
  }

  private async mail(to: string, subject: string, text: string, id: string): Promise<undefined> {
    const { SMTP_URL: url, MAIL_FROM: from } = this.config;
    if (!url) throw invalid('No e-mail can be sent until the operator sets SMTP_URL.');
    const { createTransport } = await import('nodemailer');
    const timeouts = {
      connectionTimeout: SEND_TIMEOUT_MS,
      greetingTimeout: SEND_TIMEOUT_MS,
      socketTimeout: SEND_TIMEOUT_MS,
    };
    await createTransport({ url, ...timeouts }).sendMail({ from, to, subject, text, messageId: `<${id}@fillgate>` });
  }
}
