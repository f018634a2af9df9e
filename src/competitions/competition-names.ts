import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { Database } from '../platform/database/database.js';
import { INSTANCE } from '../platform/names/former-name.entity.js';
import { NamesIds, type NameRow } from '../platform/names/names.js';
import { Competition, CompetitionEntry } from './competition.entities.js';

@Injectable()
export class CompetitionNames {
  constructor(private readonly db: Database) {}

  @NamesIds('cmp')
  async competitions(ids: string[]): Promise<NameRow[]> {
    const found = await this.db.repository(Competition).findBy({ id: In(ids) });
    return found.map(({ id, title }) => ({ id, workspaceId: INSTANCE, name: title }));
  }

  @NamesIds('ent')
  async entrants(ids: string[]): Promise<NameRow[]> {
    const found = await this.db.repository(CompetitionEntry).findBy({ id: In(ids) });
    return found.map(({ id, name }) => ({ id, workspaceId: INSTANCE, name }));
  }
}
