import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SOURCES, sourceOf, stripTag, tagComment, tagOf } from './tag.js';

it('makes a comment that MT5 takes, and whose tag survives a cut to 16 characters', () => {
  fc.assert(
    fc.property(fc.constantFrom(...SOURCES), fc.string({ unit: 'binary', maxLength: 60 }), (source, text) => {
      const comment = tagComment('aB3dE9', source, text);
      expect(comment).toMatch(/^[A-Za-z0-9_-]{9,25}$/);
      expect(tagOf(comment.slice(0, 16))).toBe(comment.slice(0, 9));
      expect(sourceOf(comment.slice(0, 16))).toBe(source);
    }),
  );
});

it("keeps what it can of the caller's text", () => {
  expect(tagComment('aB3dE9', 'mcp', ' café au lait ')).toBe('aB3dE9-m_cafe_au_lait');
  expect(stripTag(tagComment('aB3dE9', 'rest', '0123456789abcdefXYZ'))).toBe('0123456789abcdef');
});

it.each(['', '[sl 1.08500]', 'manual trade', 'x aB3dE9-r_'])('finds no tag in %j', (comment) => {
  expect([tagOf(comment), sourceOf(comment), stripTag(comment)]).toEqual([undefined, undefined, comment]);
});
