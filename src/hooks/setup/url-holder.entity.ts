import { Entity } from 'typeorm';
import { FlagColumn, IdColumn, NULLABLE, PrimaryId, TextColumn } from '../../platform/database/columns.js';

/** `bounded` has been given a budget, `demoted` may not trade at all, and `ended` has no access left. */
export type Lapse = 'bounded' | 'demoted' | 'ended';

/** A key, a connection or a person that has been shown a hook's present URL. */
@Entity('hook_url_holders')
export class UrlHolder {
  @PrimaryId() hookId!: string;
  @PrimaryId() holderId!: string;
  @IdColumn() workspaceId!: string;
  /** It was for paper accounts only, so this URL must never trade an MT5 account. */
  @FlagColumn() paperOnly!: boolean;
  /** The loss of access that has suspended the hook already. Once a person has kept the URL, it does not do so again. */
  @TextColumn(16, NULLABLE) lapse!: Lapse | null;
}
