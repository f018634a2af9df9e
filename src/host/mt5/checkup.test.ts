import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempDir } from '../../../test/host/harness.js';
import { checkUp, judgePython, judgeRoom, judgeWine } from './checkup.js';

const faults = (checks) => checks.filter(({ fix }) => fix).map(({ name, outcome }) => `${name}: ${outcome}`);

it.each([
  [{}, true, []],
  [{ bits: 32 }, false, ['Python: failed']],
  [{ python: '3.14.0' }, false, ['Python: warning']],
  [{ package: null, problem: 'ModuleNotFoundError' }, false, ['MetaTrader5 package: failed']],
  [{ numpy: '2.1.0' }, false, []],
  [{ numpy: '2.1.0' }, true, ['numpy: warning']],
])('judges a Python with %j (under Wine: %s)', (changes, underWine, expected) => {
  const found = { python: '3.12.10', bits: 64, package: '5.0.5735', problem: null, numpy: '1.26.4', ...changes };
  expect(faults(judgePython(found, 'Run pip.', underWine))).toEqual(expected);
});

it('judges Wine, its display, and the room for another terminal', () => {
  expect(faults(judgeWine('wine-10.0 (Debian 10.0~repack-6)\n', ':99'))).toEqual([]);
  const versions = ['9.22', '10.2', '10.3', '10.20 (Staging)', '11.0-rc2', '11.5', '11.6', '11.10', '12.0'];
  expect(versions.filter((version) => faults(judgeWine(`wine-${version}`, ':99')).length > 0)).toEqual([
    '10.3',
    '10.20 (Staging)',
    '11.0-rc2',
    '11.5',
  ]);
  expect(faults(judgeWine(undefined, undefined))).toEqual(['Wine: failed', 'Display: failed']);
  expect(faults(judgeRoom(400e6, 50e9))).toEqual(['Memory: warning']);
});

it('fails an empty folder of templates only if there is no default one either', async () => {
  const [template, templatesDir] = [tempDir(), tempDir()];
  const ofTemplates = async (options) => {
    const checks = await checkUp(template, { templatesDir, python: 'no-such-python', ...options });
    return faults(checks).filter((fault) => fault.startsWith('Template'));
  };
  expect(await ofTemplates({})).toEqual(['Templates: failed']);
  expect(await ofTemplates({ template })).toEqual(['Template: failed', 'Templates: warning']);

  mkdirSync(join(templatesDir, 'broker'));
  writeFileSync(join(templatesDir, 'broker', 'Terminal64.exe'), '');
  expect(await ofTemplates({})).toEqual(['Template broker: warning']);
});
