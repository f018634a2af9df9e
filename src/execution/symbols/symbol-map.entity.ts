import { Column, Entity, PrimaryColumn } from 'typeorm';
import { ExactColumn, PrimaryId, TimeColumn } from '../../platform/database/columns.js';

/** Says which of an account's symbols a TradingView name stands for. */
@Entity('symbol_maps')
export class SymbolMap {
  @PrimaryId() accountId!: string;
  /** As `mapName` gives it. */
  @PrimaryColumn('varchar', { length: 128 }) chartName!: string;
  @ExactColumn(256) brokerName!: string;
  @Column('double', { nullable: true }) pipSize!: number | null;
  @TimeColumn() updatedAt!: Date;
}
