import { Entity, Index, PrimaryColumn } from 'typeorm';
import { IdColumn, JsonColumn, NULLABLE, Sealed, TextColumn, TimeColumn } from '../../platform/database/columns.js';
import { sha256 } from '../../platform/secrets.js';

/** A client, code, token, grant or interaction of the OAuth provider. */
@Entity('oauth_records')
@Index('oauth_records_by_grant', ['grantId'])
@Index('oauth_records_by_expiry', ['model', 'expiresAt'])
export class OAuthRecord {
  /** A hash of its model and id. A token's id is the token itself, which is stored nowhere. */
  @PrimaryColumn('varchar', { length: 64 }) id!: string;
  @TextColumn(32) model!: string;
  @JsonColumn() payload!: object;
  /** The secret of a confidential client. */
  @Sealed('OAuth client secret') @TextColumn(400, NULLABLE) sealedSecret!: string | null;
  /** The connection's id. */
  @IdColumn(NULLABLE) grantId!: string | null;
  @TimeColumn(NULLABLE) consumedAt!: Date | null;
  @TimeColumn() expiresAt!: Date;
}

export const recordId = (model: string, id: string) => sha256(`${model} ${id}`);
