import type { Duplex } from 'node:stream';

/**
 * Call it before writing a frame. The stream then keeps what is written until the work in hand is done, and sends it in
 * one write. No timer is waited for, so a lone frame is not delayed, and those of a hundred accounts take one system call.
 */
export function shareNextWrite(stream: Duplex): void {
  if (stream.writableCorked > 0) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}
