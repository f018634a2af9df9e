/** News in sentences. */

export const MEND_CALENDAR =
  'A person can upload a calendar, or say until when it is complete, on the News page or with `fillgate news`.';

/** The title is text from outside, so it is quoted, and cannot end its quotes. */
export function describeEvent({ title, currency }: { title: string; currency?: string }): string {
  const quoted = `"${title.replace(/["`]/g, "'")}"`;
  return currency && currency !== 'ALL' ? `the ${currency} event ${quoted}` : `the event ${quoted}`;
}

export function describeNewsBar(news: 'out_of_date' | { title: string; currency?: string }, until: string): string {
  if (news === 'out_of_date') return `The news calendar is out of date, so nothing may be opened. ${MEND_CALENDAR}`;
  return `No risk may be added on ${news.currency ? 'this' : 'any'} symbol until ${until}, because of ${describeEvent(news)}.`;
}
