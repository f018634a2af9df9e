/** What can be said of an alert from its text and its hook alone. */
import { mayEnter, onlyEnters } from '../../execution/instructions/instruction.js';
import type { PriceMoveLimit } from '../../execution/instructions/price-move.js';
import { isRecord } from '../../platform/api/validate.js';
import { ApiError } from '../../platform/errors.js';
import { sha256 } from '../../platform/secrets.js';
import { NUMBER } from '../builder/placeholders.js';
import { isSwitch, type Message } from '../messages/message.js';
import { readMessage, redactSecrets } from '../messages/read-message.js';
import { maskHookSecrets } from '../setup/hook-url.js';
import type { Hook, Target } from '../setup/hook.entity.js';
import { findTarget } from '../setup/targets.js';
import { timingOf, type Timing } from './age.js';

export const MAX_ALERT_BYTES = 8 * 1024;

const SAMPLE_PRICE = `Its price, ${NUMBER}, is taken for a sample, so the limit on a price move was not checked.`;

export function tooLong(): ApiError {
  return new ApiError('payload_too_large', `An alert's message has at most ${MAX_ALERT_BYTES / 1024} KB.`);
}

export interface IncomingAlert {
  text: string;
  receivedMs: number;
  source: 'url' | 'test';
}

/** The kinds of alert that have a quota of their own for each minute. */
export type Counter = 'entry' | 'exit' | 'test';

interface Logged extends Omit<IncomingAlert, 'text'> {
  raw: string;
}

export interface UnusableAlert extends Logged {
  problem: string;
  message?: Message;
}

export interface UsableAlert extends Logged, Timing {
  message: Message;
  targets: Target[];
  /** What the trader should know although the alert goes ahead. */
  note?: string;
  dry: boolean;
  maxMove?: PriceMoveLimit;
  /** Undefined for what no limit applies to. */
  counter?: Counter;
  /** The hash of its event id. Only one of a hook's alerts can hold it. */
  claim?: string;
  /** Its format has event ids, whether or not it has one. */
  takesEventId: boolean;
  /** Equal for two alerts that say the same. */
  digest: string;
}

export function examine(hook: Hook, { text: body, receivedMs, source }: IncomingAlert): UsableAlert | UnusableAlert {
  const text = maskHookSecrets(body);
  const logged = { raw: redactSecrets(text, hook.format), receivedMs, source };
  const reading = readMessage(text, hook, receivedMs);
  if ('problem' in reading) return { ...logged, ...reading };

  const { message } = reading;
  const { targets, note } = isSwitch(message) ? { targets: [] } : chooseTargets(hook.targets, message.accounts);
  // One mistyped name must not keep the other accounts from getting out.
  const isMisaddressed = message.accounts && note !== undefined && (onlyEnters(message) || targets.length === 0);
  if (isMisaddressed) return { ...logged, message, problem: note };

  const timing = timingOf(message, receivedMs, hook.maxAgeS, hook.format === 'traderspost' ? 'time' : 'sent_at');
  const dry = source === 'test' || message.test === true;
  const { eventId, signalPrice } = message;
  const maxMove = mayEnter(message) ? (hook.maxMove ?? undefined) : undefined;
  // The dashboard's dry run puts a sample in place of {{close}}.
  const hasSamplePrice = maxMove && source === 'test' && signalPrice === Number(NUMBER);
  return {
    ...logged,
    ...timing,
    message,
    targets,
    note: note ?? (hasSamplePrice ? SAMPLE_PRICE : undefined),
    dry,
    maxMove: hasSamplePrice ? undefined : maxMove,
    counter: dry ? 'test' : counterOf(message, timing),
    claim: eventId === undefined ? undefined : sha256(`event ${eventId}`),
    takesEventId: hook.format === 'fillgate' && text.trim().startsWith('{'),
    digest: sha256(
      eventId === undefined ? logged.raw : canonical({ ...message, sentAtMs: undefined, signalPrice: undefined }),
    ),
  };
}

function counterOf(message: Message, { stale }: Timing): Counter | undefined {
  if (message.action === 'kill_switch') return undefined;
  return mayEnter(message) && !stale ? 'entry' : 'exit';
}

function chooseTargets(all: Target[], names: string[] | undefined): { targets: Target[]; note?: string } {
  if (!names)
    return { targets: all, note: all.length === 0 ? 'The hook has no targets, so nothing trades.' : undefined };
  const found = names.map((name) => findTarget(all, name));
  const targets = all.filter((target) => found.includes(target));
  const index = found.indexOf(undefined);
  const unknown = names[index];
  if (unknown === undefined) return { targets };
  const named = /^[\w.-]{1,32}$/.test(unknown) ? `"${unknown}"` : `Item ${index + 1}`;
  return { targets, note: `${named} in accounts is no target of this hook. Use a target's short name or account id.` };
}

/** The same text whatever order the fields came in. */
function canonical(value: object): string {
  return JSON.stringify(value, (_, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}
