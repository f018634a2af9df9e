/** What a failed write means, and whether a disk has room. */
import fs from 'node:fs';
import { join } from 'node:path';
import type { Cause } from '../../protocol/account.js';

const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EFBIG'];
const ROOM_BYTES = 64 * 1024;

export function diskCause(error: unknown): Extract<Cause, 'disk_full' | 'disk_failing'> {
  return error instanceof Error && 'code' in error && NO_ROOM.includes(String(error.code))
    ? 'disk_full'
    : 'disk_failing';
}

/** The first sentence of an account's `detail`, and the last. */
export const DISK_ADVICE = {
  disk_full: { problem: "The terminal host's disk is full.", fix: 'Free some space, and it recovers by itself.' },
  disk_failing: {
    problem: "The terminal host's disk refuses writes.",
    fix: "Check the disk; the host's log has the error. It recovers by itself once writes work.",
  },
};

/** Throws if the folder's disk is full. Some file systems misreport their free space, so only a write is believed. */
export function demandRoom(dir: string): void {
  if (reportedFreeBytes(dir) >= ROOM_BYTES) return;
  const probe = join(dir, 'probe');
  try {
    fs.writeFileSync(probe, Buffer.alloc(ROOM_BYTES), { flush: true });
  } finally {
    fs.rmSync(probe, { force: true });
  }
}

function reportedFreeBytes(dir: string): number {
  try {
    const { bavail, bsize } = fs.statfsSync(dir);
    return bavail * bsize;
  } catch {
    return 0;
  }
}
