import { z } from 'zod';
import { choice, IsoTime, line } from '../../platform/api/fields.js';
import { PURPOSES } from './wallet-secret.entity.js';

export const ChallengeWanted = z.object({
  address: line(42).regex(/^0x[\da-f]{40}$/i, 'must be 0x and 40 hex digits'),
  chain_id: z.int().min(1).default(1),
  purpose: choice(PURPOSES).default('session').describe('The route that the signature is for.'),
});
export type ChallengeWanted = z.infer<typeof ChallengeWanted>;

export const Challenge = z.object({
  message: z.string().describe('Sign exactly this text (EIP-191).'),
  expires_at: IsoTime,
});

export const Signed = z.object({
  message: z.string().min(1).max(2000),
  signature: line(132).regex(/^0x[\da-f]{130}$/i, 'must be 0x and 130 hex digits'),
});
export type Signed = z.infer<typeof Signed>;

const Bound = z.object({ expires_at: IsoTime, agentWallet: z.string(), agentWalletNetwork: z.string() });
export const WalletSession = Bound.extend({ sessionToken: z.string() });
export const WalletKey = Bound.extend({ key: z.string().describe('Shown this once.') });
