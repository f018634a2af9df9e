import { Entity, PrimaryColumn } from 'typeorm';
import { PrimaryId } from '../../platform/database/columns.js';

/** What a workspace's checklist must remember. A first trade is marked, because old requests are deleted. */
@Entity('checklist_marks')
export class ChecklistMark {
  @PrimaryId() workspaceId!: string;
  @PrimaryColumn('varchar', { length: 16 }) mark!: 'alert_trade' | 'ai_trade' | 'hidden';
}
