import { describeEvent } from '../../trading/news-wording.js';
import { counted, inUtc } from '../../wording/for-person.js';
import { noteOf, type Wordings } from './wording.js';

interface Event {
  time: string;
  currency: string;
  impact: string;
  title: string;
}

const at = (time: string) => inUtc(new Date(time));
const eventNote = ({ time, impact }: Event) => noteOf(`time: ${at(time)}`, `impact: ${impact}`);

export const NEWS = {
  'news.add': (event: Event) => ({ did: `added ${describeEvent(event)} to the news calendar`, note: eventNote(event) }),
  'news.remove': (event: Event) => ({
    did: `removed ${describeEvent(event)} from the news calendar`,
    note: eventNote(event),
  }),
  'news.upload': ({ added, removed, complete_until }: { added: number; removed: number; complete_until: string }) => ({
    did: 'uploaded a news calendar',
    note: noteOf(`${counted(added, 'event')} added`, `${removed} removed`, `complete until ${at(complete_until)}`),
  }),
  'news.complete': ({ complete_until }: { complete_until: string }) =>
    `said that the news calendar is complete until ${at(complete_until)}`,
} satisfies Wordings;
