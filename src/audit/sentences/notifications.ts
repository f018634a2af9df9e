import { listed, noteOf, words, type Wordings } from './wording.js';

interface Channel {
  name?: string;
  to?: string;
  topics?: string[];
  summary?: { time: string; zone: string } | null;
}

const channelNote = ({ name, to, topics, summary }: Channel) =>
  noteOf(
    name && `name: ${name}`,
    to && `it sends to ${to}`,
    topics && `topics: ${listed(topics.map(words)) || 'none'}`,
    summary !== undefined && `daily summary: ${summary ? `at ${summary.time} ${summary.zone}` : 'off'}`,
  );

export const NOTIFICATIONS = {
  'channel.create': (channel: Channel, { subject }) => ({
    did: `added ${subject}`,
    note: channelNote({ ...channel, name: undefined }),
  }),
  'channel.update': (channel: Channel, { subject }) => ({ did: `changed ${subject}`, note: channelNote(channel) }),
  'channel.delete': (_, { subject }) => `removed ${subject}`,
  'channel.test': ({ ok }: { ok: boolean }, { subject }) =>
    ok ? `sent a test to ${subject}` : { did: `tried to send a test to ${subject}, but it failed`, outcome: 'failed' },
  'attention.dismiss': ({ titles }: { titles: string[] }) =>
    `dismissed ${listed(titles.map((title) => `"${title}"`))} from Needs attention`,
} satisfies Wordings;
