import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { Database } from '../platform/database/database.js';
import { NamesIds, type NameRow } from '../platform/names/names.js';
import { Channel } from './channel.entities.js';

@Injectable()
export class ChannelNames {
  constructor(private readonly db: Database) {}

  @NamesIds('chn')
  channels(ids: string[]): Promise<NameRow[]> {
    return this.db
      .repository(Channel)
      .find({ select: { id: true, workspaceId: true, name: true }, where: { id: In(ids) } });
  }
}
