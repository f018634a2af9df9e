import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../../platform/database/database.js';
import { ApiError } from '../../platform/errors.js';
import { newId } from '../../platform/ids.js';
import { isPerson, type Principal } from '../../platform/principal.js';
import { AccountRecord, TradeNote, type StoredTrade } from '../record.entities.js';

const MAX_NOTES = 50;

/** The notes that are added to a trade later. The reason that it was opened with is part of the trade, and stays. */
@Injectable()
export class TradeNotes {
  constructor(private readonly db: Database) {}

  /** Oldest first. */
  of({ accountId, id }: StoredTrade, manager: EntityManager = this.db.manager): Promise<TradeNote[]> {
    return manager.find(TradeNote, { where: { accountId, tradeId: id }, order: { id: 'ASC' }, take: MAX_NOTES });
  }

  /** The same text by the same author is kept once, so a call can be repeated. */
  add(trade: StoredTrade, { id: authorId }: Principal, text: string): Promise<void> {
    const { accountId, id: tradeId } = trade;
    return this.db.transaction(async (manager) => {
      await manager.findOne(AccountRecord, { where: { accountId }, lock: { mode: 'pessimistic_write' } });
      const notes = await this.of(trade, manager);
      if (notes.some((note) => note.authorId === authorId && note.text === text)) return;
      if (notes.length >= MAX_NOTES) throw new ApiError('too_many', `A trade has at most ${MAX_NOTES} notes.`);
      await manager.insert(TradeNote, { id: newId('nte'), accountId, tradeId, authorId, text });
    });
  }

  /** A key or an app deletes only its own. */
  async delete(trade: StoredTrade, caller: Principal, id: string): Promise<void> {
    const note = (await this.of(trade)).find((each) => each.id === id);
    if (!note) throw new ApiError('no_such_note', 'The trade has no such note.');
    if (note.authorId !== caller.id && !isPerson(caller))
      throw new ApiError('person_required', "Only a person can delete someone else's note.");
    await this.db.repository(TradeNote).delete({ id });
  }
}
