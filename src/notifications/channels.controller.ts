import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { PERSON_IN_WORKSPACE } from '../access/roles.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { ChannelChange, ChannelView, channelView, NamedChannel, NewChannel } from './channels.dto.js';
import { ChannelsService } from './channels.service.js';

/** Only people: a credential that could delete a channel could keep the owner from hearing of what it does. */
const ONE = {
  access: PERSON_IN_WORKSPACE,
  input: NamedChannel,
  output: ChannelView,
  errors: ['no_such_channel'],
} as const;

@Controller()
export class ChannelsController {
  constructor(private readonly channels: ChannelsService) {}

  @Endpoint({
    route: 'GET /v1/workspaces/:workspace/channels',
    manual: { name: 'list_channels', title: 'List notification channels', description: 'Without their secrets.' },
    access: PERSON_IN_WORKSPACE,
    output: z.array(ChannelView),
  })
  async list(@Called() { subject: workspace }: Call<string>) {
    return (await this.channels.list(workspace)).map(channelView);
  }

  @Endpoint({
    route: 'POST /v1/workspaces/:workspace/channels',
    manual: {
      name: 'create_channel',
      title: 'Add a notification channel',
      description: "Only this answer shows a webhook's signing secret.",
    },
    access: PERSON_IN_WORKSPACE,
    input: NewChannel,
    output: ChannelView.extend({ secret: z.string().optional() }),
    statuses: [201],
    errors: ['too_many'],
  })
  async create(@Called() { caller, subject: workspace, input }: Call<string, NewChannel>) {
    const { channel, secret } = await this.channels.create(caller, workspace, input);
    return { ...channelView(channel), secret };
  }

  @Endpoint({
    route: 'PATCH /v1/workspaces/:workspace/channels/:channel',
    manual: {
      name: 'update_channel',
      title: 'Change a channel',
      description: 'Its name, topics and daily summary. What is left out stays.',
    },
    ...ONE,
    input: ChannelChange,
  })
  async update(@Called() { caller, subject: workspace, input }: Call<string, ChannelChange>) {
    return channelView(await this.channels.update(caller, workspace, input));
  }

  @Endpoint({
    route: 'POST /v1/workspaces/:workspace/channels/:channel/test',
    manual: {
      name: 'test_channel',
      title: 'Send a test',
      description: "It is tried once, now, and its outcome becomes the channel's status.",
    },
    ...ONE,
    output: z.object({ sent: z.boolean(), message: z.string() }),
  })
  test(@Called() { caller, subject: workspace, input }: Call<string, NamedChannel>) {
    return this.channels.test(caller, workspace, input.channel);
  }

  @Endpoint({
    route: 'DELETE /v1/workspaces/:workspace/channels/:channel',
    manual: { name: 'delete_channel', title: 'Delete a channel', description: 'What it has yet to get is dropped.' },
    ...ONE,
  })
  async delete(@Called() { caller, subject: workspace, input }: Call<string, NamedChannel>) {
    return channelView(await this.channels.delete(caller, workspace, input.channel));
  }
}
