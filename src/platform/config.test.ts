import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { describe, expect, it } from 'vitest';
import { Settings, parseSettings } from './config.js';

const example = parse(readFileSync('.env.example', 'utf8').replace(/^#(?=[A-Z0-9_]+=)/gm, ''));

describe('.env.example', () => {
  it('names every setting and no other', () => {
    expect(Object.keys(example).sort()).toEqual(Object.keys(Settings.shape).sort());
  });

  it('shows the real defaults', () => {
    const defaults = Object.entries(parseSettings({})).filter(([, value]) => value !== undefined);
    expect(parseSettings(example)).toMatchObject(Object.fromEntries(defaults));
  });
});

describe('settings', () => {
  it('are read as people type them', () => {
    const typed = { PORT: ' 9000 ', LOG_LEVEL: 'WARN', PUBLIC_URL: 'https://trade.example.com/', BIND: '' };
    expect(parseSettings(typed)).toMatchObject({
      PORT: 9000,
      LOG_LEVEL: 'warn',
      PUBLIC_URL: 'https://trade.example.com',
      BIND: '127.0.0.1',
    });
  });

  it('are all named when wrong, without their values', () => {
    const wrong = {
      PORT: 'eighty',
      DATABASE_URL: 'postgres://me:hunter2@db/x',
      SECRET_KEY: 'hunter2',
      TRUST_PROXY: 'yes',
    };
    expect(() => parseSettings(wrong)).toThrow(
      /PORT must be a whole.*\nTRUST_PROXY must.*\nDATABASE_URL must.*\nSECRET_KEY must/,
    );
    expect(() => parseSettings(wrong)).not.toThrow(/hunter2/);
  });

  it('need a database name', () => {
    expect(() => parseSettings({ DATABASE_URL: 'mysql://root@localhost' })).toThrow(/DATABASE_URL must end with/);
    expect(() => parseSettings({ DATABASE_URL: 'mysql://me:100%@db/x' })).toThrow(/each % written as %25/);
    expect(() => parseSettings({ DATABASE_URL: 'mysql://me:a#b@db/x' })).toThrow(/percent-encoded/);
  });
});
