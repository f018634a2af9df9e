/** Limits as they are typed on the command line: name=value, or name.part=value. */
import { isRecord } from '../../platform/api/validate.js';
import { refuseTwoReadings } from '../runtime/typed-number.js';

type Fields = Record<string, unknown>;

/** These allow what they name unless they are false. `off` has to forbid it: to remove the limit would allow it. */
const PERMISSIONS = ['copy_in', 'copy_out'];

/**
 * The fields of a PATCH. A limit of which only a part is typed takes its other parts from `present`, unless a preset is
 * named, which has them.
 */
export function changesFrom(settings: string[], present: Fields): Fields {
  const typed = settings.map(readSetting);
  const hasPreset = typed.some(({ name }) => name === 'preset');
  const changes: Fields = {};
  for (const { name, part, value } of typed) {
    const limit = name in changes || hasPreset ? changes[name] : present[name];
    changes[name] = part ? withPart(isRecord(limit) ? limit : {}, part, value, hasPreset) : value;
  }
  return changes;
}

function readSetting(setting: string): { name: string; part: string | undefined; value: unknown } {
  const [, name, part, text] = /^\s*(\w+)(?:\.([^=]+?))?\s*=(.*)$/s.exec(setting) ?? [];
  if (!name || text === undefined) throw new Error(`Write each limit as name=value, not as ${setting}.`);
  refuseTwoReadings(name, text);
  if (PERMISSIONS.includes(name) && /^\s*(off|no)\s*$/i.test(text)) return { name, part, value: false };
  const isList = name === 'allowed_symbols' || (name === 'symbol_currencies' && part !== undefined);
  return { name, part, value: valueOf(text.trim(), isList) };
}

/** What is not JSON stays text, for the gateway to take or to refuse by name. */
function valueOf(text: string, isList: boolean): unknown {
  if (/^(off|none|)$/i.test(text)) return null;
  if (isList && !text.startsWith('[')) return text.split(/[\s,]+/).filter(Boolean);
  try {
    return JSON.parse(/^(on|yes)$/i.test(text) ? 'true' : text);
  } catch {
    return text;
  }
}

/** Beside a preset, null is sent, since only that takes a part out of the preset's limit. */
function withPart(limit: Fields, part: string, value: unknown, keepsNull: boolean): Fields {
  const replaced = value === null ? undefined : { percent: 'amount', amount: 'percent' }[part];
  const parts = Object.entries({ ...limit, [part]: value });
  return Object.fromEntries(parts.filter(([name, each]) => name !== replaced && (keepsNull || each !== null)));
}
