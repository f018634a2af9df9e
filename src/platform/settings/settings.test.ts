import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { describe, expect, it } from 'vitest';
import { HostSettings } from './host-settings.js';
import { GATEWAY_SETTING_NAMES } from './names.js';
import { GatewaySettings, parseSettings } from './settings.js';

const example = parse(readFileSync('.env.example', 'utf8').replace(/^#(?=[A-Z0-9_]+=)/gm, ''));

describe('.env.example', () => {
  it('names every setting and no other', () => {
    expect(Object.keys(example).sort()).toEqual([...GATEWAY_SETTING_NAMES, ...Object.keys(HostSettings.shape)].sort());
    expect(GATEWAY_SETTING_NAMES).toEqual(Object.keys(new GatewaySettings()));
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

  it.each([
    ['PORT', '80.5', 'must be a whole number from 0 to 65535'],
    ['RETENTION_DAYS', '6', 'must be a whole number from 7 to 60'],
    ['HOST_PORT', '70000', 'must be a whole number from 0 to 65535'],
    ['COMPETITIONS', 'maybe', 'must be true or false'],
    ['PUBLIC_URL', 'trade.example.com', 'must look like https://trade.example.com'],
    ['ALLOW_PRIVATE_ADDRESSES', '10.0.0.0/33', 'must be addresses or subnets, separated by commas'],
  ])('refuse %s=%s in one line', (name, value, message) => {
    expect(() => parseSettings({ [name]: value })).toThrow(new Error(`${name} ${message}.`));
  });

  it('take flags and lists, and nothing else from the environment', () => {
    const settings = parseSettings({ COMPETITIONS: 'Yes', ALLOW_PRIVATE_ADDRESSES: '10.0.0.0/8; ::1', PATH: '/bin' });
    expect(settings).toMatchObject({ COMPETITIONS: true, ALLOW_PRIVATE_ADDRESSES: ['10.0.0.0/8', '::1'] });
    expect(settings).not.toHaveProperty('PATH');
  });

  it('need a database name', () => {
    expect(() => parseSettings({ DATABASE_URL: 'mysql://root@localhost' })).toThrow(/DATABASE_URL must end with/);
    expect(() => parseSettings({ DATABASE_URL: 'mysql://me:100%@db/x' })).toThrow(/each % written as %25/);
    expect(() => parseSettings({ DATABASE_URL: 'mysql://me:a#b@db/x' })).toThrow(/percent-encoded/);
  });
});
