/** What limits a call asks for, given its preset, its fields and the limits that the account has. */
import { isDeepStrictEqual } from 'node:util';
import { isRecord, validate } from '../../platform/api/validate.js';
import { ApiError, invalidField } from '../../platform/errors.js';
import type { Limits } from '../../trading/limits.js';
import { LimitFields } from './limits.dto.js';
import { presetNamed, requirePhase, requirePreset } from './presets/find-preset.js';
import { limitsInPhase, type Phase } from './presets/preset.js';
import { LimitChangeFields, type LimitsPatch, type LimitsPut } from './setting.dto.js';

type Fields = Record<string, unknown>;

/** For PUT: nothing of the present limits is kept. */
export function replacedLimits(asked: LimitsPut): Limits {
  const { preset, phase } = asked;
  if (phase && !preset) throw invalidField('phase', 'needs a preset beside it');
  return combined({}, preset ? copyOf(preset, phase) : {}, asked);
}

/** For PATCH. A preset takes the place of the last one. A phase alone changes only the rules that differ by phase. */
export function changedLimits(before: Limits, asked: LimitsPatch): Limits {
  const { preset, phase, expected = {} } = asked;
  const names = Object.keys(expected) as (keyof Limits)[];
  if (!names.every((name) => isDeepStrictEqual(before[name] ?? null, expected[name])))
    throw new ApiError('limits_changed', 'Someone else has just changed these limits. Read them again.');

  if (preset) return combined(without(before, lastPresetOf(before)?.all), copyOf(preset, phase), asked);
  if (!phase) return combined(before, {}, asked);
  const last = lastPresetOf(before);
  if (!last) throw invalidField('phase', 'needs a preset beside it, since these limits came from none');
  if (phase === last.label.phase) return combined(before, {}, asked);
  const next = { ...requirePhase(last.preset, phase).limits, from_preset: { ...last.label, phase } };
  return combined(without(before, last.ofPhase), next, asked);
}

function copyOf(named: string, phase: Phase | undefined): Limits {
  const preset = requirePreset(named);
  return limitsInPhase(preset, requirePhase(preset, phase));
}

function lastPresetOf({ from_preset: label }: Limits) {
  const preset = label && presetNamed(label.id);
  const phase = preset?.phases.find((each) => each.phase === label?.phase);
  return label && preset && phase && { label, preset, all: limitsInPhase(preset, phase), ofPhase: phase.limits };
}

function without(limits: Limits, dropped: Limits = {}): Limits {
  return Object.fromEntries(Object.entries(limits).filter(([name]) => !(name in dropped)));
}

/** A field of the call replaces a kept limit whole, and overrides one of the preset key by key. */
function combined(kept: Limits, fromPreset: Limits, asked: LimitsPut): Limits {
  const changes = Object.entries<unknown>(LimitChangeFields.parse(asked)).filter(([, value]) => value !== undefined);
  const fields: Fields = { ...kept, ...fromPreset };
  for (const [name, value] of changes) fields[name] = overridden((fromPreset as Fields)[name], value);
  const limits = validate(LimitFields, fields);
  if (asked.preset && limits.initial_balance === undefined)
    throw invalidField('initial_balance', "is required with a preset: the account's size at the firm, such as 100000");
  return limits;
}

function overridden(rule: unknown, given: unknown): unknown {
  if (!isRecord(given)) return given;
  const stated = Object.entries(given).filter(([, value]) => value !== undefined);
  // A size is a percentage or an amount, so either one replaces the other.
  const resized = (given.percent ?? given.amount ?? null) === null ? {} : { percent: null, amount: null };
  const merged = { ...(isRecord(rule) && rule), ...resized, ...Object.fromEntries(stated) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
}
