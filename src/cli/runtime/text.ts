/** Text that a person saved or piped in. */
import { readFileSync } from 'node:fs';

/** Strict UTF-8, with or without a byte order mark. `source` names the bytes in the refusal. */
export function decodeText(bytes: Uint8Array, source: string): string {
  const refusal = new Error(
    `${source} is not UTF-8 text. Save it as UTF-8: in PowerShell, with Set-Content -Encoding UTF8 in place of >.`,
  );
  // UTF-16 without a byte order mark is valid UTF-8, with a zero beside each letter.
  if (bytes.includes(0)) throw refusal;
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refusal;
  }
}

export function readTextFile(path: string): string {
  return decodeText(readFileSync(path), path);
}
