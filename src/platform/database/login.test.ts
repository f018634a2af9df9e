import { expect, it } from 'vitest';
import { canSendPassword, loginOptions } from './login.js';

it.each([
  ['127.0.0.1:3306/x', true, true],
  ['LocalHost/x', true, true],
  ['[::1]:3306/x', true, true],
  ['localhost/x?allowPublicKeyRetrieval=false', undefined, false],
  ['mysql:3306/x', undefined, false],
  ['localhost.example.com/x', undefined, false],
  ['10.0.0.5/x?ssl=false', undefined, false],
  ['10.0.0.5/x?ssl={}', undefined, true],
  ['10.0.0.5/x?serverPublicKey=PEM', undefined, true],
  ['10.0.0.5/x?allowPublicKeyRetrieval=true', undefined, true],
  ['db/x?socketPath=/run/mysqld/mysqld.sock', undefined, true],
])('at %s, asks for the key by default: %s; can send the password: %s', (place, asks, can) => {
  const url = `mysql://me:secret@${place}`;
  expect([loginOptions(url).allowPublicKeyRetrieval, canSendPassword(url)]).toEqual([asks, can]);
});
