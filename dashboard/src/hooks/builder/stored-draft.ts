/** Keeps each hook's draft in the browser, so that it outlasts a reload. */
import { useState } from 'react';
import { ulid } from 'ulid';
import { afterEdit, type Draft, newDraft, OPTIONS, type Rung, TEXTS } from './draft';

/** People paste a hook's URL or a key into the wrong box. */
const SECRET = /whk_|[0-9a-f]{32}/i;

/** What a stored draft means if it lacks these fields. */
const WHEN_ABSENT: Partial<Draft> = { trailingUnit: 'pips', triggerUnit: 'pips', buffer: '', closeAt: '' };

const keyOf = (hook: string) => `builder draft of ${hook}`;
const fresh = () => newDraft(ulid().slice(-6).toLowerCase());

export function useDraft(hook: string) {
  const [draft, setDraft] = useState(() => load(hook) ?? save(hook, fresh()));
  return {
    draft,
    edit: (change: Partial<Draft>) => setDraft(save(hook, afterEdit(draft, change))),
    startOver: () => setDraft(save(hook, fresh())),
  };
}

export const forgetDraft = (hook: string) => localStorage.removeItem(keyOf(hook));

function save(hook: string, draft: Draft): Draft {
  const withoutSecrets = (_: string, value: unknown) => (typeof value === 'string' && SECRET.test(value) ? '' : value);
  try {
    localStorage.setItem(keyOf(hook), JSON.stringify(draft, withoutSecrets));
  } catch {
    // With storage full the builder still works, until the page is left.
  }
  return draft;
}

/** A draft is taken whole or not at all: one that had lost its stop loss would still give a message. */
function load(hook: string): Draft | undefined {
  try {
    const stored = { ...WHEN_ABSENT, ...(JSON.parse(localStorage.getItem(keyOf(hook)) ?? '') as Draft) };
    return isWhole(stored) ? stored : undefined;
  } catch {
    return undefined;
  }
}

function isWhole(draft: Draft): boolean {
  const isText = (value: unknown) => typeof value === 'string';
  const isRung = ({ value, unit, part }: Rung) => isText(value) && isText(part) && Object.hasOwn(OPTIONS.tpUnit, unit);
  return (
    Object.entries(OPTIONS).every(([name, labels]) => Object.hasOwn(labels, draft[name as keyof typeof OPTIONS])) &&
    TEXTS.every((name) => isText(draft[name])) &&
    draft.rungs.every(isRung) &&
    draft.accounts.every(isText)
  );
}
