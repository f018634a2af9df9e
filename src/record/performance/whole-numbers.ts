/**
 * Whole numbers as bytes, in which small ones take little room. Each byte has seven bits of a number, lowest first, and
 * its eighth says that more follow. The number's own lowest bit is its sign. Pure.
 */
const BASE = 128;

/** Exact below 2 to the power of 52. Bit operators would cut a number to 32 bits. */
export function writeNumbers(numbers: readonly number[]): Buffer {
  const bytes: number[] = [];
  for (const number of numbers) {
    let left = number < 0 ? -2 * number - 1 : 2 * number;
    for (; left >= BASE; left = Math.floor(left / BASE)) bytes.push(BASE + (left % BASE));
    bytes.push(left);
  }
  return Buffer.from(bytes);
}

export class NumberReader {
  private offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get hasMore(): boolean {
    return this.offset < this.bytes.length;
  }

  next(): number {
    let byte = this.bytes[this.offset++] ?? 0;
    const isNegative = byte % 2 === 1;
    if (byte < BASE) return isNegative ? ~(byte >> 1) : byte >> 1;
    let value = 0;
    let scale = 1;
    for (; byte >= BASE; byte = this.bytes[this.offset++] ?? 0) {
      value += (byte - BASE) * scale;
      scale *= BASE;
    }
    value += byte * scale;
    return isNegative ? -(value + 1) / 2 : value / 2;
  }
}
