/** The toasts that are up. shell/toasts.tsx shows them. */
import { useSyncExternalStore } from 'react';
import type { Schemas } from '../api/client';

export type Toast = { id: string } & ({ request: Schemas['AccountRequest'] } | { message: string; state?: string });

/** Older ones make room. An unresolved request stays under Requests in any case. */
const MAX_TOASTS = 20;

let toasts: readonly Toast[] = [];
let made = 0;
const listeners = new Set<() => void>();

function show(next: readonly Toast[]): void {
  toasts = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The newest first. */
export const useToasts = () => useSyncExternalStore(subscribe, () => toasts);

export const dismissToast = (id: string) => show(toasts.filter((each) => each.id !== id));

const isRequest = (answer: object): answer is Schemas['AccountRequest'] =>
  ['account', 'request', 'state', 'sent'].every((field) => field in answer);

/** Shows an answer's message, if it has one. A trade request that names its account is followed to its end. */
export function toast(answer: unknown): void {
  const { message, state } = answer as { message?: unknown; state?: string };
  if (typeof message !== 'string') return;
  const told = answer as object;
  const added = isRequest(told) ? { id: told.request, request: told } : { id: String((made += 1)), message, state };
  show([added, ...toasts.filter(({ id }) => id !== added.id)].slice(0, MAX_TOASTS));
}
