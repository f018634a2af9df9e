/** The terminal's own log, which MT5 calls its journal: `logs\YYYYMMDD.log`, in UTF-16LE. */
import { open, readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { DateTime } from 'luxon';
import type { LogLine } from '../terminal.js';
import { inAnyCase, isFolder } from './template.js';

const MAX_READ_BYTES = 512 * 1024;

/** The size of each file at one moment. */
export type LogMark = ReadonlyMap<string, number>;

export async function markLog(copy: string): Promise<LogMark> {
  const files = await latestFiles(copy);
  return new Map(await Promise.all(files.map(async (file) => [file, (await stat(file)).size] as const)));
}

/** The latest lines, oldest first: with a mark, only those written after it. */
export async function readLog(copy: string, since?: LogMark): Promise<LogLine[]> {
  const files = await latestFiles(copy);
  const days = files.map(async (file) => parseLog(basename(file), await readEnd(file, since?.get(file) ?? 0)));
  return (await Promise.all(days)).flat();
}

/** A line holds a checksum, a level, the local time, a source and the text, with tabs between them. */
export function parseLog(fileName: string, text: string): LogLine[] {
  const day = fileName.slice(0, 8);
  let atMs = DateTime.fromISO(day).toMillis();
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '');
  return lines.map((line) => {
    const [, time, rest = line] = /(\d\d:\d\d:\d\d\.\d{3})\s(.*)/.exec(line) ?? [];
    if (time) atMs = DateTime.fromISO(`${day}T${time}`).toMillis() || atMs;
    return { atMs, source: 'terminal', text: rest };
  });
}

/** Two, because a login can span midnight. */
async function latestFiles(copy: string): Promise<string[]> {
  const folder = inAnyCase(copy, 'logs');
  const names = isFolder(folder) ? await readdir(folder) : [];
  const days = names.filter((name) => /^\d{8}\.log$/i.test(name)).sort();
  return days.slice(-2).map((name) => join(folder, name));
}

async function readEnd(path: string, fromByte: number): Promise<string> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const earliest = Math.max(fromByte, size - MAX_READ_BYTES);
    const position = earliest - (earliest % 2);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(Math.max(0, size - position)), position });
    return new TextDecoder('utf-16le').decode(buffer.subarray(0, bytesRead));
  } finally {
    await file.close();
  }
}
