import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fillWithSamples } from '../builder/placeholders.js';
import { EXAMPLES, UNITS } from './examples.fixture.js';
import { FORMATS } from './message.js';
import { readMessage, redactSecrets } from './read-message.js';

const MAX_BYTES = 8192;
// prettier-ignore
const PIECES = [
  ...'{}[]",:=\\ \n-.0e“\0\ud800', '{{', '}}', 'NaN', 'null', '1e999', '-0', '"clear"', '"all"', '"flat"', '\\ud800',
  '"__proto__":', '"constructor"', '/*', '="', ',secret=', ',comment=', '2027-03-02T', '{"a":', '\\"',
];
const MAY_BE_ZERO = /^(step|start|offset|slippage|size|fromSize|sourceSeq|sentAtMs|atUtcMs)$/;

function expectSound(reading): void {
  if ('problem' in reading) {
    // The log's column holds 1,000 characters, and a notice puts the hook and the alert in front.
    expect(reading.problem).toMatch(/^[ -~]{10,900}$/);
    return;
  }
  // Deliveries keep it as JSON, and the planner trusts its numbers.
  const stored = JSON.stringify(reading.message, (name, value) => {
    if (typeof value === 'number' && !(value === 0 && MAY_BE_ZERO.test(name))) expect(value).toBeGreaterThan(0);
    if (name === 'unreadable') expectSound({ problem: value });
    else if (typeof value === 'string') expect(value).toMatch(/^[^\p{Cc}\p{Cs}]{1,128}$/u);
    return value;
  });
  expect(JSON.parse(stored)).toStrictEqual(reading.message);
}

describe.each(FORMATS)('the %s reader', (format) => {
  const read = (text: string) => readMessage(text, { format, units: UNITS });
  const examples = EXAMPLES[format].map((example) => fillWithSamples(example, true));

  it('accepts every example in the docs', () => {
    expect(examples.length).toBeGreaterThan(3);
    for (const example of examples) expect(read(example), example).toEqual({ message: expect.anything() });
  });

  it('answers any text with a sound message or a short problem', () => {
    const piece = fc.oneof(
      fc.constantFrom(...PIECES),
      fc.jsonValue({ maxDepth: 2 }).map((json) => JSON.stringify(json)),
    );
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), piece), { minLength: 1, maxLength: 2 });
    // Edits of whole words and values get past the syntax, to the fields.
    const mutated = fc.tuple(fc.constantFrom(...examples), edits).map(([example, changes]) => {
      const tokens = example.match(/"[^"]*"|[\w.]+|[^]/g);
      for (const [at, removed, added] of changes) tokens.splice(at % tokens.length, removed, added);
      return tokens.join('');
    });
    const noise = fc.oneof(
      fc.string({ unit: 'binary', maxLength: MAX_BYTES / 4, size: 'max' }),
      fc.array(fc.constantFrom(...PIECES), { maxLength: 1000, size: 'max' }).map((pieces) => `{${pieces.join('')}`),
    );
    let accepted = 0;
    const property = fc.property(fc.oneof({ arbitrary: mutated, weight: 30 }, noise), (text) => {
      const reading = read(text);
      expectSound(reading);
      if ('message' in reading) accepted++;
    });
    fc.assert(property, { seed: 4, numRuns: 3000 });
    expect(accepted).toBeGreaterThan(20);
  });

  it('is never slow, even on 8 KB of one piece', () => {
    const starts =
      format === 'pineconnector'
        ? [
            '',
            'a: order buy @ 1 filled on ',
            '1,',
            '1,buy,A,',
            '1,buy,A,vol_lots=',
            '1,closelong,A,comment=',
            '1,closelong,A,secret="',
          ]
        : [
            '',
            '{',
            '{"',
            '{"a":',
            '{"action":"',
            '{"action":"close_all","sent_at":"',
            '{"action":"exit","ticker":"A","quantity":"',
          ];
    // Processor time, and the best of three: the machine may be busy, or collecting garbage.
    const costMs = (text: string) => {
      const before = process.cpuUsage();
      read(text);
      redactSecrets(text, format);
      const { user, system } = process.cpuUsage(before);
      return (user + system) / 1000;
    };
    for (const start of starts) {
      for (const piece of [...PIECES, 'a', '1', '1,', ': order a@', 'a=']) {
        const text = `${start}${piece.repeat((MAX_BYTES - start.length - 3) / Buffer.byteLength(piece))}x"}`;
        expectSound(read(text));
        expect(
          [1, 2, 3].some(() => costMs(text) < 25),
          `${start}${piece}...`,
        ).toBe(true);
      }
    }
  });
});
