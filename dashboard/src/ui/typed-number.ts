/** A number as people type it, or the reason why it cannot be told. A misread price or size costs money. */
export function readNumber(typed: string): number | { problem: string } {
  const text = typed.normalize('NFKC').trim().replace('−', '-');
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return { problem: `Write ${text.replace(',', '')} or ${text.replace(',', '.')}: the comma can mean either.` };
  }
  const grouped = /^([+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/.exec(text);
  if (/^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(text)) return Number(text.replace(',', '.'));
  if (grouped) return Number(`${grouped[1]?.replace(/[ ',.]/g, '') ?? ''}.${grouped[3] ?? '0'}`);
  return { problem: 'Write a number, such as 0.1.' };
}
