import { Entity, Index, PrimaryColumn } from 'typeorm';
import { TextColumn, TimeColumn } from '../../platform/database/columns.js';

export const PURPOSES = ['session', 'register'] as const;
export type Purpose = (typeof PURPOSES)[number];

/** A challenge that waits for its signature, or the token or key that a signed challenge was exchanged for. */
@Entity('wallet_secrets')
@Index('wallet_secrets_by_address', ['address'])
@Index('wallet_secrets_by_expiry', ['expiresAt'])
export class WalletSecret {
  /** The SHA-256 of the challenge's whole text, or of the token or key. */
  @PrimaryColumn('varchar', { length: 64 }) hash!: string;
  @TextColumn(24) kind!: Purpose | `${Purpose}_challenge`;
  /** With its checksum's letter case. */
  @TextColumn(42) address!: string;
  /** As CAIP-2 writes it: eip155:1. */
  @TextColumn(24) network!: string;
  @TimeColumn() expiresAt!: Date;
}
