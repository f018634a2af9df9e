/** The calls that answer with a hook's URL. That answer is its only showing, so a lost one is asked for again. */
import { Stack } from '@mantine/core';
import { ulid } from 'ulid';
import { at, type BodyOf, http, Refusal, type Schemas } from '../api/client';
import { mayHaveBeenTaken } from '../api/doubts';
import { Copyable, Hint, Warnings } from '../ui/layout';

const MAYBE_MADE = 'The hook may have been made. Trying again is safe: it makes no second one.';
const MAYBE_REPLACED = 'The URL may have been replaced already, so that its alerts fail. Try again for one that works.';
const REVEAL = 'Its page shows its URL, under Reveal URL.';

async function askingTwice<Answer>(call: () => Promise<Answer>, ifUnclear: string): Promise<Answer> {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof Refusal && mayHaveBeenTaken(error))) throw error;
    // Whatever the second call meets, the first may still have been taken.
    return call().catch(() => Promise.reject(new Refusal(`${error.message} ${ifUnclear}`)));
  }
}

/** The key lasts until its hook is known, even if the dialog is closed or the page is loaded again. */
export async function createHook(asked: BodyOf<'create_hook'>) {
  const name = `key of a new hook in ${asked.workspace ?? ''}`;
  const body = { ...asked, retry_key: sessionStorage.getItem(name) ?? ulid() };
  sessionStorage.setItem(name, body.retry_key);
  try {
    const answer = await askingTwice(() => http.POST('/v1/hooks', { body }), MAYBE_MADE);
    sessionStorage.removeItem(name);
    return answer;
  } catch (error) {
    if (!(error instanceof Refusal) || !['key_reused', 'url_unavailable'].includes(error.code ?? '')) throw error;
    sessionStorage.removeItem(name);
    const made = error.code === 'key_reused' ? error.message : 'An earlier try has made this hook.';
    throw new Refusal(`${made} ${REVEAL}`, error.status, error.code);
  }
}

/** Each try has a key of its own: whoever asks for a new URL must never be shown one that they had before. */
export function replaceUrl(hook: string) {
  const body = { retry_key: ulid() };
  return askingTwice(() => http.POST('/v1/hooks/{hook}/rotate', { ...at({ hook }), body }), MAYBE_REPLACED);
}

export function showUrl({ url, warnings }: Pick<Schemas['HookUrl'], 'url' | 'warnings'>) {
  return (
    <Stack gap="sm">
      <Copyable label="Webhook URL" text={url} />
      <Hint>Paste it into the alert's Webhook URL in TradingView. Whoever has it can trade this hook's accounts.</Hint>
      <Warnings texts={warnings} />
    </Stack>
  );
}
