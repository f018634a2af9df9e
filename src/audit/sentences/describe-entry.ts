/** Turns an entry of the audit log into a sentence for a person. Pure. */
import { capitalized, inUtc } from '../../wording/for-person.js';
import { ID_PATTERN, phraseFor, type Name } from '../../wording/ids.js';
import type { AuditEntry } from '../audit-entry.entity.js';
import { WORDINGS } from './actions.js';
import { words, type Deed, type Outcome } from './wording.js';

type NamesById = ReadonlyMap<string, Name>;

interface Description {
  actorName: string;
  subjectName: string | null;
  summary: string;
  note: string | null;
  outcome: Outcome;
}

const PARTS_OF_FILLGATE: Record<string, string | undefined> = { guard: "Fillgate's guard" };

/** The ids whose names the entry's sentence may need. */
export function idsIn({ actorId, subject, details }: AuditEntry): string[] {
  const inDetails = JSON.stringify(details).match(new RegExp(ID_PATTERN, 'g')) ?? [];
  return [actorId, ...(subject ? [subject] : []), ...inDetails];
}

export function describeEntry(entry: AuditEntry, names: NamesById): Description {
  const { action, subject, details, actorId } = entry;
  const subjectName = subject && (names.get(subject)?.name ?? nameIn(entry));
  const named = (id: string) => phraseOf(id, id === subject ? subjectName : names.get(id)?.name);
  const naming = { subject: subject ? named(subject) : '', isOwn: actorId === subject, named };
  // A later version may have written the entry before this one was put back.
  const worded = WORDINGS.get(action)?.(details as never, naming) ?? `did "${words(action.replace('.', ' '))}"`;
  const { did, note, outcome = 'done' }: Deed = typeof worded === 'string' ? { did: worded } : worded;
  const actor = actorOf(entry, names);
  return { actorName: actor.name, subjectName, summary: `${actor.phrase} ${did}.`, note: note ?? null, outcome };
}

/** For a subject that was deleted before names were kept. */
function nameIn({ details }: AuditEntry): string | null {
  const { name, app, title, slug } = details as Record<string, unknown>;
  const given = name ?? app ?? title ?? slug;
  return typeof given === 'string' ? given : null;
}

function phraseOf(id: string, name: string | null | undefined): string {
  return phraseFor(id, name ? { name, gone: false } : undefined, inUtc);
}

function actorOf({ actorKind, actorId }: AuditEntry, names: NamesById): { name: string; phrase: string } {
  if (actorKind === 'cli') return { name: actorId, phrase: `${actorId} (command line)` };
  if (actorKind === 'visitor') return { name: actorId, phrase: `Someone at ${actorId}` };
  if (actorKind === 'wallet')
    return { name: actorId, phrase: `The wallet ${actorId.slice(0, 6)}…${actorId.slice(-4)}` };
  if (actorKind === 'system') {
    const name = PARTS_OF_FILLGATE[actorId] ?? 'Fillgate';
    return { name, phrase: name };
  }
  const name = names.get(actorId)?.name;
  const phrase = phraseOf(actorId, name);
  return { name: name ?? phrase, phrase: phrase === name ? name : capitalized(phrase) };
}
