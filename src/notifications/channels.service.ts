import { Inject, Injectable } from '@nestjs/common';
import { randomBytes } from 'node:crypto';
import { AuditService } from '../audit/audit.service.js';
import { Clock } from '../clock/clock.js';
import { INTEREST_CHANGED } from '../feed/consumer.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { ApiError, invalid } from '../platform/errors.js';
import { Events } from '../platform/events.js';
import { newId } from '../platform/ids.js';
import type { Actor } from '../platform/principal.js';
import { RedisConnections } from '../platform/redis.js';
import { Secrets } from '../platform/secrets.js';
import { AttemptLimit } from '../platform/attempt-limit.js';
import { ChannelSender, shownChat, type ChannelAddress } from './channel-sender.js';
import { Channel, OutboxItem } from './channel.entities.js';
import type { ChannelTopics, NewChannel } from './channels.dto.js';
import { TELLING_OF_FILLS } from './fill-notifier.js';
import { TOPICS } from './topics.js';

const MAX_CHANNELS = 20;

@Injectable()
export class ChannelsService {
  private readonly tests: AttemptLimit;

  constructor(
    private readonly db: Database,
    private readonly audit: AuditService,
    private readonly secrets: Secrets,
    private readonly sender: ChannelSender,
    private readonly events: Events,
    @Inject(Config) private readonly config: Config,
    redis: RedisConnections,
  ) {
    this.tests = new AttemptLimit(redis, 'channel-tests', 30, 600, 'tests');
  }

  list(workspaceId: string): Promise<Channel[]> {
    return this.db.repository(Channel).find({ where: { workspaceId }, order: { id: 'ASC' } });
  }

  async create(actor: Actor, workspaceId: string, asked: NewChannel): Promise<{ channel: Channel; secret?: string }> {
    const { name, kind, topics = TOPICS.filter((topic) => topic !== 'fill') } = asked;
    if (kind === 'email' && !this.config.SMTP_URL)
      throw invalid('kind cannot be email until the operator sets SMTP_URL.');
    if ((await this.list(workspaceId)).length >= MAX_CHANNELS)
      throw new ApiError('too_many', `A workspace has at most ${MAX_CHANNELS} channels.`);
    const [address, shownAs] = addressOf(asked);
    const [id, createdAt] = [newId('chn'), Clock.now()];
    const channel: Channel = {
      id,
      workspaceId,
      name,
      kind,
      topics,
      shownAs,
      sealedAddress: this.secrets.seal(JSON.stringify(address), id),
      dueAt: createdAt,
      failures: 0,
      lastError: null,
      lastSentAt: null,
      createdAt,
    };
    const change = {
      action: 'channel.create',
      workspace: workspaceId,
      subject: id,
      details: { name, kind, to: shownAs, topics },
    };
    await this.audit.commit(actor, change, (manager) => manager.insert(Channel, channel));
    this.events.publish(INTEREST_CHANGED, { consumer: TELLING_OF_FILLS });
    return { channel, secret: address.kind === 'webhook' ? address.secret : undefined };
  }

  async setTopics(actor: Actor, workspace: string, { channel: id, topics }: ChannelTopics): Promise<Channel> {
    const channel = await this.get(workspace, id);
    await this.audit.commit(
      actor,
      { action: 'channel.update', workspace, subject: id, details: { topics } },
      (manager) => manager.update(Channel, { id }, { topics }),
    );
    this.events.publish(INTEREST_CHANGED, { consumer: TELLING_OF_FILLS });
    return Object.assign(channel, { topics });
  }

  async delete(actor: Actor, workspace: string, id: string): Promise<Channel> {
    const channel = await this.get(workspace, id);
    await this.audit.commit(actor, { action: 'channel.delete', workspace, subject: id }, async (manager) => {
      await manager.delete(Channel, { id });
      await manager.delete(OutboxItem, { channelId: id });
    });
    this.events.publish(INTEREST_CHANGED, { consumer: TELLING_OF_FILLS });
    return channel;
  }

  /** Sends one test message now, without retries, so that the person sees the outcome. */
  async test(workspace: string, id: string): Promise<{ sent: boolean; message: string }> {
    const channel = await this.get(workspace, id);
    await this.tests.take(workspace);
    const event = {
      id: newId('ntc'),
      type: 'test',
      workspace,
      account: null,
      account_name: null,
      message: 'This is a test from Fillgate.',
      created_at: Clock.now().toISOString(),
    };
    const failure = await this.sender.send(channel, { id: newId('msg'), events: [event] });
    return { sent: !failure, message: failure?.why ?? 'The test was taken. Check that it has arrived.' };
  }

  private async get(workspaceId: string, id: string): Promise<Channel> {
    const channel = await this.db.repository(Channel).findOneBy({ id, workspaceId });
    if (channel) return channel;
    throw new ApiError('no_such_channel', 'No channel of this workspace has this id.');
  }
}

function addressOf({ kind, bot_token = '', chat_id = '', to = '', url = '' }: NewChannel): [ChannelAddress, string] {
  if (kind === 'email') return [{ kind, to }, to];
  if (kind === 'telegram')
    return [{ kind, token: bot_token.replace(/^bot/, ''), chat: String(chat_id) }, shownChat(String(chat_id))];
  const { href, host } = new URL(url);
  if (href.length > 2000) throw invalid('url is too long.');
  return [{ kind, url: href, secret: `whsec_${randomBytes(32).toString('base64')}` }, host.slice(-255)];
}
