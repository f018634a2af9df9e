import { z } from 'zod';
import { email } from '../access/access.dto.js';
import { choice, IsoTime, line } from '../platform/api/fields.js';
import { Channel, CHANNEL_KINDS } from './channel.entities.js';
import { TOPICS } from './topics.js';

const NEEDS = { telegram: ['bot_token', 'chat_id'], email: ['to'], webhook: ['url'] } as const;
const topics = z.array(choice(TOPICS)).max(20);

export const NewChannel = z
  .object({
    name: line(80),
    kind: choice(CHANNEL_KINDS),
    topics: topics.min(1).optional().describe('Default: all but `fill`.'),
    bot_token: line(100)
      .regex(/^(bot)?\d+:[\w-]+$/, "must be BotFather's token, such as 123456:AB-cd")
      .optional(),
    chat_id: z.union([z.int(), line(64)]).optional(),
    to: email.regex(/^[^,;<>()"]+$/, 'must be one e-mail address').optional(),
    url: z
      .string()
      .trim()
      .max(1000)
      .pipe(z.url({ protocol: /^https?$/, error: 'must start with https:// or http://' }))
      .optional(),
  })
  .superRefine((asked, context) => {
    for (const [kind, fields] of Object.entries(NEEDS)) {
      for (const field of fields.filter((name) => (asked[name] === undefined) === (kind === asked.kind))) {
        context.addIssue({
          code: 'custom',
          path: [field],
          message: `is ${kind === asked.kind ? 'required' : 'only'} for ${kind}`,
        });
      }
    }
  });
export type NewChannel = z.infer<typeof NewChannel>;

export const NamedChannel = z.object({ channel: line(40).describe("The channel's id, chn_...") });
export type NamedChannel = z.infer<typeof NamedChannel>;

export const ChannelChange = NamedChannel.extend({
  name: line(80).optional(),
  topics: topics.optional().describe('They replace the present ones. With none, the channel is told nothing new.'),
});
export type ChannelChange = z.infer<typeof ChannelChange>;

export const ChannelView = z
  .object({
    id: z.string(),
    name: z.string(),
    kind: z.enum(CHANNEL_KINDS),
    to: z.string(),
    topics: z.array(z.enum(TOPICS)),
    last_sent_at: IsoTime.nullable(),
    last_error: z.string().nullable().describe('Why its last message or test failed.'),
  })
  .meta({ id: 'Channel' });

export function channelView({
  id,
  name,
  kind,
  shownAs,
  topics,
  lastSentAt,
  lastError,
}: Channel): z.infer<typeof ChannelView> {
  return {
    id,
    name,
    kind,
    to: shownAs,
    topics,
    last_sent_at: lastSentAt?.toISOString() ?? null,
    last_error: lastError,
  };
}
