/** The rules of a hook's list of targets. */
import type { TradeSettings } from '../../execution/instructions/settings.js';
import { ApiError, fieldError, invalid } from '../../platform/errors.js';
import type { Target } from './hook.entity.js';

export const MAX_TARGETS = 200;

export interface TargetChange {
  account: string;
  /** Empty for none. */
  shortName?: string | null;
  enabled?: boolean;
  /** Null removes a setting. */
  settings?: { [Name in keyof TradeSettings]?: TradeSettings[Name] | null };
}

/** By its account's id or its short name, in any letter case. */
export function findTarget(targets: readonly Target[], name: string): Target | undefined {
  const folded = name.trim().toLowerCase();
  return targets.find(({ account, shortName }) => account === folded || shortName?.toLowerCase() === folded);
}

export function requireTarget(targets: readonly Target[], name: string): Target {
  const target = findTarget(targets, name);
  if (target) return target;
  throw new ApiError('no_such_target', 'The hook has no such target. get_hook lists its targets.');
}

export function withTargetAdded(targets: readonly Target[], change: TargetChange): Target[] {
  const { account } = change;
  if (findTarget(targets, account)) {
    throw new ApiError('already_exists', `${account} is a target already. update_hook_target changes it.`);
  }
  if (targets.length >= MAX_TARGETS) throw invalid(`A hook has at most ${MAX_TARGETS} targets. Make another hook.`);
  return [...targets, changed({ account, shortName: null, enabled: true, settings: {} }, change, targets)];
}

export function withTargetChanged(targets: readonly Target[], change: TargetChange): Target[] {
  const chosen = requireTarget(targets, change.account);
  return targets.map((target) => (target === chosen ? changed(target, change, targets) : target));
}

function changed(target: Target, change: TargetChange, targets: readonly Target[]): Target {
  const { shortName = target.shortName, enabled = target.enabled } = change;
  const holder = shortName ? findTarget(targets, shortName) : undefined;
  if (holder && holder !== target) {
    throw fieldError('already_exists', 'shortName', `is taken by ${holder.account}. Choose another`);
  }
  const merged = Object.entries({ ...target.settings, ...change.settings });
  const settings: TradeSettings = Object.fromEntries(merged.filter(([, value]) => value !== null));
  return { account: target.account, shortName: shortName === '' ? null : shortName, enabled, settings };
}
