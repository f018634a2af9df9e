/** The pairing string as the host last served it. Another command's settings might give another address. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatPairing, type Pairing } from '../../protocol/pairing.js';
import { createDurably } from '../journal/durable-file.js';

const pathIn = (dataDir: string) => join(dataDir, 'pairing.txt');

export function keepPairing(dataDir: string, pairing: Pairing): void {
  createDurably(pathIn(dataDir), `${formatPairing(pairing)}\n`);
}

export function recallPairing(dataDir: string): string {
  if (existsSync(pathIn(dataDir))) return readFileSync(pathIn(dataDir), 'utf8').trim();
  throw new Error(`No host has run in ${dataDir}. Start \`fillgate host\` first, or give its folder with --dir.`);
}
