/** What the closed windows of one symbol ask of its orders and positions at a moment. Pure. */
import { FOR_EVER } from '../../trading/limits.js';
import { actedOnFromMs, type ClosedWindow } from '../closed-window.js';

const FOR_EVER_MS = Date.parse(FOR_EVER);
/** A close that is sent later than this before a news window could be dealt inside it. */
export const LAST_CLOSE_MS = 3000;

export interface Treatment {
  /** The window for which pending orders are taken off, to be put back. */
  pull?: ClosedWindow;
  /** The window for which they are cancelled for good. */
  cancel?: ClosedWindow;
  /** The window for which positions are closed. */
  close?: ClosedWindow;
  /** The news window in which they should not be open, and must not be closed either. */
  leaveOpen?: ClosedWindow;
}

export const isWeekend = ({ rule }: ClosedWindow) => rule === 'flatten_before_weekend';
export const cancelsForGood = (window: ClosedWindow) =>
  window.action !== 'bar_entries' && (isWeekend(window) || window.toMs >= FOR_EVER_MS);
export const isActedOn = (window: ClosedWindow, atMs: number) => actedOnFromMs(window) <= atMs && atMs < window.toMs;

/**
 * Firms punish a close inside a news window, so a position that is still there is left to its stop. The weekend closes
 * it all the same, since the market is about to.
 */
export function treatmentAt(windows: readonly ClosedWindow[], nowMs: number): Treatment {
  const on = windows.filter((window) => window.action !== 'bar_entries' && isActedOn(window, nowMs));
  const cancel = on.find(cancelsForGood);
  const flattening = on.filter(({ action }) => action === 'flatten');
  const news = flattening.find(({ rule, fromMs }) => rule === 'news' && nowMs >= fromMs - LAST_CLOSE_MS);
  const close = on.find(isWeekend) ?? (news ? undefined : flattening[0]);
  return { cancel, pull: cancel ? undefined : on[0], close, leaveOpen: close ? undefined : news };
}

/** The first moment from `fromMs` on at which none of the windows is acted on. */
export function openAgainMs(windows: readonly ClosedWindow[], fromMs: number): number {
  return windows
    .toSorted((a, b) => actedOnFromMs(a) - actedOnFromMs(b))
    .reduce((atMs, window) => (isActedOn(window, atMs) ? window.toMs : atMs), fromMs);
}

/** When `treatmentAt` may next give another answer. Infinity if it never does. */
export function nextChangeMs(windows: readonly ClosedWindow[], nowMs: number): number {
  const edges = windows.flatMap((window) => [actedOnFromMs(window), window.fromMs - LAST_CLOSE_MS, window.toMs]);
  return edges.reduce((firstMs, atMs) => (atMs > nowMs ? Math.min(firstMs, atMs) : firstMs), Infinity);
}
