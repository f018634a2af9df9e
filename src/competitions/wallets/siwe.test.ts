import { describe, expect, it } from 'vitest';
import { signerOf, siweMessage } from './siwe.js';

const STATEMENT = 'Sign in to Fillgate for an hour, to take part in paper trading competitions.';

/** Each `message` and `signature` was made, and each `mirrored` one accepted, by the viem package, version 2.58.13. */
const VECTORS = [
  {
    url: 'https://gate.example.com/fillgate',
    address: '0x19E7E376E7C213B7E7e7e46cc70A5dD086DAff2A',
    chainId: 1,
    nonce: '11111111111111111111111111111111',
    message:
      'gate.example.com wants you to sign in with your Ethereum account:\n0x19E7E376E7C213B7E7e7e46cc70A5dD086DAff2A\n\nSign in to Fillgate for an hour, to take part in paper trading competitions.\n\nURI: https://gate.example.com\nVersion: 1\nChain ID: 1\nNonce: 11111111111111111111111111111111\nIssued At: 2027-03-01T08:00:00.000Z\nExpiration Time: 2027-03-01T08:05:00.000Z',
    signature:
      '0xbed237d8db3955840c72efb36ec71d5c5f961ab92cb0f022bd66aca3bad5b36024515ce2a9e5da6f1fcc1e2e6b0b3970725684c2f23105ea42356c60ef2e48f91b',
    mirrored:
      '0xbed237d8db3955840c72efb36ec71d5c5f961ab92cb0f022bd66aca3bad5b360dbaea31d561a2590e033e1d194f4c68e48585823bd179a517d9cf22be107f8481c',
  },
  {
    url: 'http://127.0.0.1:8400',
    address: '0x1E4e0351424123871305C2Ce3Bc4a955B183BfF5',
    chainId: 8453,
    nonce: 'a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7',
    message:
      '127.0.0.1:8400 wants you to sign in with your Ethereum account:\n0x1E4e0351424123871305C2Ce3Bc4a955B183BfF5\n\nSign in to Fillgate for an hour, to take part in paper trading competitions.\n\nURI: http://127.0.0.1:8400\nVersion: 1\nChain ID: 8453\nNonce: a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7a7\nIssued At: 2027-03-01T08:00:00.000Z\nExpiration Time: 2027-03-01T08:05:00.000Z',
    signature:
      '0xa1164d7c6d55d504c87f9f353fa9c9a529a561434bac674ba51d21e683e0e6be0a46d54be58916432ea27837af1d2a186e8be1dcf88d70a4761656d12c8786b41b',
    mirrored:
      '0xa1164d7c6d55d504c87f9f353fa9c9a529a561434bac674ba51d21e683e0e6bef5b92ab41a76e9bcd15d87c850e2d5e64c22fb09b6bb2f9749bc07bba3aeba8d1c',
  },
  {
    url: 'http://localhost:3000',
    address: '0x2BA61C536d3d3DF298d4aa939C2F74dA3E5cf0E8',
    chainId: 11155111,
    nonce: '3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c',
    message:
      'localhost:3000 wants you to sign in with your Ethereum account:\n0x2BA61C536d3d3DF298d4aa939C2F74dA3E5cf0E8\n\nSign in to Fillgate for an hour, to take part in paper trading competitions.\n\nURI: http://localhost:3000\nVersion: 1\nChain ID: 11155111\nNonce: 3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c\nIssued At: 2027-03-01T08:00:00.000Z\nExpiration Time: 2027-03-01T08:05:00.000Z',
    signature:
      '0x15a730174722802934e7c092e5872e19b61fd9874e967ff9f08e73234c6ce7db047febe2f1ec6f0d4567c6825445d5bea7542f2de4b0541cd3e1edc565e7f5f61b',
    mirrored:
      '0x15a730174722802934e7c092e5872e19b61fd9874e967ff9f08e73234c6ce7dbfb80141d0e1390f2ba98397dabba2a40135aadb8ca984c1eebf070c76a4e4b4b1c',
  },
];

describe.each(VECTORS)('a sign-in at $url', ({ url, address, chainId, nonce, message, signature, mirrored }) => {
  it('has the text that another library writes', () => {
    const times = { issuedAt: new Date('2027-03-01T08:00:00Z'), expiresAt: new Date('2027-03-01T08:05:00Z') };
    const fields = { url, address: address.toLowerCase(), statement: STATEMENT, chainId, nonce, ...times };
    expect(siweMessage(fields)).toBe(message);
  });

  it('names its signer, however the signature is spelled', () => {
    const withBareBit = signature.slice(0, -2) + (signature.endsWith('1b') ? '00' : '01');
    for (const spelling of [signature, withBareBit, mirrored, `0x${signature.slice(2).toUpperCase()}`])
      expect(signerOf(message, spelling)).toBe(address);
  });

  it('does not name that signer for another text', () => {
    expect(signerOf(`${message} `, signature)).not.toBe(address);
  });

  it('names nobody for what is no signature', () => {
    for (const broken of [`${signature.slice(0, -2)}25`, `0x${'0'.repeat(128)}1b`, `0x${'f'.repeat(128)}1b`, '0x'])
      expect(signerOf(message, broken)).toBeUndefined();
  });
});
