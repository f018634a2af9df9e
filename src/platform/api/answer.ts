/** What an endpoint's method returns when its body alone does not say it all. */
export class Answer<Body = unknown> {
  constructor(
    readonly status: number,
    readonly body: Body,
    /**
     * `session` is the secret for the browser's cookie, or null to clear it. `figures` stands beside a tool's body
     * where that is a list, whose shape the REST contract fixes.
     */
    readonly notes: { retryAfterS?: number; truncated?: Truncation; session?: string | null; figures?: object } = {},
  ) {}
}

interface Truncation {
  shown: number;
  /** Null when it is not known. */
  total: number | null;
  message: string;
}

/** The first or last `limit` items, with a note if that is not all of them. */
export function limited<Item>(
  items: Item[],
  limit: number | undefined,
  keep: 'first' | 'last',
  advice: string,
): Answer<Item[]> {
  if (limit === undefined || items.length <= limit) return new Answer(200, items);
  const message = `Only the ${keep} ${limit} of ${items.length} are shown. ${advice}`;
  const kept = keep === 'first' ? items.slice(0, limit) : items.slice(-limit);
  return new Answer(200, kept, { truncated: { shown: limit, total: items.length, message } });
}
