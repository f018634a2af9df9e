import { expect, it } from 'vitest';
import { terminalIni } from './ini.js';
import { withoutPasswords } from './mt5-driver.js';

const ACCOUNT = { login: '123', server: 'Broker-Demo 2' };
const linesOf = (ini: Buffer) => ini.toString('utf16le').split('\r\n');
const passwordLines = (ini: Buffer) => linesOf(ini).filter((line) => line.startsWith('Password'));

it('is UTF-16LE with one BOM and CRLF, and leaves trading from Python on', () => {
  const ini = terminalIni(ACCOUNT);
  expect([...ini.subarray(0, 4)]).toEqual([0xff, 0xfe, 0x5b, 0]);
  expect(linesOf(ini).slice(1).join('')).not.toMatch(/[\r\n\uFEFF]/);
  const wanted = ['Login=123', 'Server=Broker-Demo 2', 'KeepPrivate=0', 'Enabled=1', 'Api=0', 'Account=0'];
  expect(linesOf(ini)).toEqual(expect.arrayContaining(wanted));
  expect(passwordLines(ini)).toEqual([]);
});

it.each(['a=b;c#d', '[Experts]', 'пароль 密码 😀', '%PATH%\\n$&'])('writes the password %j as it is', (password) => {
  expect(passwordLines(terminalIni(ACCOUNT, password))).toEqual([`Password=${password}`]);
});

it.each([' lead', 'trail ', '"quoted"'])('leaves the password %j to Python, as a reader would trim it', (password) => {
  expect(terminalIni(ACCOUNT, password)).toEqual(terminalIni(ACCOUNT));
});

it.each(['\n', '\r', '\0', '\u0085', '\u2028'])('refuses %j, and does not quote the value', (character) => {
  const text = `secret${character}AllowDllImport=1`;
  expect(() => terminalIni(ACCOUNT, text)).toThrow(/^Password holds a control character\.$/);
  expect(() => terminalIni({ ...ACCOUNT, server: text })).toThrow('Server holds');
});

it('keeps old and new passwords out of a log line, however they are quoted', () => {
  expect(withoutPasswords('a"b, a\\"b and a"b2', ['a"b', 'a"b2'])).toBe('***, *** and ***');
});
