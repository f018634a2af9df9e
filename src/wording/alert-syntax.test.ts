import { expect, it } from 'vitest';
import { withSyntaxAsCode } from './alert-syntax.js';

it.each([
  ['Paste {"position":{"to":"{{strategy.x}}"}} Or not.', 'Paste `{"position":{"to":"{{strategy.x}}"}}` Or not.'],
  ['Add "lots":0.1, and "sl":{"pips":25}.', 'Add `"lots":0.1`, and `"sl":{"pips":25}`.'],
  ['It must be a time such as 2027-03-02T21:00Z.', 'It must be a time such as `2027-03-02T21:00Z`.'],
  ['`{{close}}` on "Main" stays.', '`{{close}}` on "Main" stays.'],
  [
    "`tp=` has no unit. Set the hook's `units.levels` to pips, price or percent, or write sl_pips=.",
    "`tp=` has no unit. Choose it in the hook's settings, or write sl_pips=.",
  ],
])('marks the syntax in %s', (message, marked) => expect(withSyntaxAsCode(message)).toBe(marked));
