/** One mark before exactly three digits, as in 100.000: a decimal mark to some people, and thousands to others. */
const TWO_READINGS = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/;

/**
 * A number as people type it, or the reason why it cannot be told. A misread price or size costs money.
 * Brokers quote prices such as 150.250, so in a price the point is always a decimal point.
 */
export function readNumber(typed: string, kind: 'number' | 'price' = 'number'): number | { problem: string } {
  const text = typed.normalize('NFKC').trim().replace('−', '-');
  const mark = TWO_READINGS.exec(text)?.[1];
  if (mark === ',' || (mark === '.' && kind !== 'price')) {
    const [large, small] = [text.replace(mark, ''), writeNumber(Number(text.replace(mark, '.')), kind)];
    const name = mark === ',' ? 'comma' : 'point';
    return { problem: `Write ${large} or ${small}: the ${name} can mark thousands or decimals.` };
  }
  const grouped = /^([+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/.exec(text);
  if (/^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(text)) return Number(text.replace(',', '.'));
  if (grouped) return Number(`${grouped[1]?.replace(/[ ',.]/g, '') ?? ''}.${grouped[3] ?? '0'}`);
  return { problem: 'Write a number, such as 0.1.' };
}

/** The text that `readNumber` reads as this number. */
export function writeNumber(number: number, kind: 'number' | 'price' = 'number'): string {
  const text = number.toLocaleString('en-US', { useGrouping: false, maximumFractionDigits: 20 });
  return kind !== 'price' && TWO_READINGS.test(text) ? `${text}0` : text;
}
