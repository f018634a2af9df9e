/** Sign-In with Ethereum (EIP-4361): the text that a wallet signs, and who signed it. */
import { addr, eip191Signer } from 'micro-eth-signer';

/** The order of the curve secp256k1. */
const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;

/** By a signature's last byte. Most wallets write 27 or 28 there, and some hardware wallets 0 or 1. */
const RECOVERY_BITS: Record<string, number | undefined> = { '00': 0, '01': 1, '1b': 0, '1c': 1 };

interface SiweFields {
  /** The gateway's own URL. */
  url: string;
  address: string;
  statement: string;
  chainId: number;
  nonce: string;
  issuedAt: Date;
  expiresAt: Date;
}

/** The address in the letter case that is its checksum (EIP-55). */
export const withChecksum = (address: string) => addr.addChecksum(address.toLowerCase());

export function siweMessage({ url, address, statement, chainId, nonce, issuedAt, expiresAt }: SiweFields): string {
  const { host, origin } = new URL(url);
  return [
    `${host} wants you to sign in with your Ethereum account:`,
    withChecksum(address),
    '',
    statement,
    '',
    `URI: ${origin}`,
    'Version: 1',
    `Chain ID: ${chainId}`,
    `Nonce: ${nonce}`,
    `Issued At: ${issuedAt.toISOString()}`,
    `Expiration Time: ${expiresAt.toISOString()}`,
  ].join('\n');
}

/** Undefined if `signature` is no signature. One that was made for another text gives some other address. */
export function signerOf(message: string, signature: string): string | undefined {
  try {
    return eip191Signer.recoverAddress(canonical(signature.toLowerCase()), message);
  } catch {
    return undefined;
  }
}

/**
 * The package takes only the usual spelling of a signature. Signers such as a cloud key store also give the mirror
 * image, with `s` in the upper half of the curve's order and the other recovery bit.
 */
function canonical(signature: string): string {
  const s = BigInt(`0x${signature.slice(66, 130)}`);
  const bit = RECOVERY_BITS[signature.slice(130)];
  if (bit === undefined) return signature;
  const [lowS, recovery] = s > CURVE_ORDER / 2n ? [CURVE_ORDER - s, 1 - bit] : [s, bit];
  return signature.slice(0, 66) + lowS.toString(16).padStart(64, '0') + (27 + recovery).toString(16);
}
