import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { MANAGE_ACCOUNT, READ_ACCOUNT, type AccountCall } from '../../accounts/account-call.js';
import { Called, Endpoint } from '../../platform/api/endpoint.js';
import { NewSymbolMap, OneSymbolMap, SavedSymbolMap, SymbolMapView } from './symbol-maps.dto.js';
import { SymbolMapsService } from './symbol-maps.service.js';
import { DELETE_SYMBOL_MAP, LIST_SYMBOL_MAPS, SET_SYMBOL_MAP } from './symbol-maps.tools.js';

/** A map decides which symbol an instruction trades. */
const STEER_TRADES = { ...MANAGE_ACCOUNT, also: 'trade', only: 'unbounded' } as const;

@Controller()
export class SymbolMapsController {
  constructor(private readonly maps: SymbolMapsService) {}

  @Endpoint({
    route: 'GET /v1/accounts/:account/symbol-maps',
    manual: LIST_SYMBOL_MAPS,
    access: READ_ACCOUNT,
    output: z.array(SymbolMapView),
  })
  list(@Called() { subject: account }: AccountCall) {
    return this.maps.list(account);
  }

  @Endpoint({
    route: 'PUT /v1/accounts/:account/symbol-maps/:from',
    manual: SET_SYMBOL_MAP,
    access: STEER_TRADES,
    input: NewSymbolMap,
    output: SavedSymbolMap,
    errors: ['no_such_symbol', 'already_exists'],
  })
  set(@Called() { caller, subject: account, input }: AccountCall<NewSymbolMap>) {
    return this.maps.set(caller, account, input);
  }

  @Endpoint({
    route: 'DELETE /v1/accounts/:account/symbol-maps/:from',
    manual: DELETE_SYMBOL_MAP,
    access: STEER_TRADES,
    input: OneSymbolMap,
    output: SymbolMapView,
    errors: ['no_such_symbol_map'],
  })
  delete(@Called() { caller, subject: account, input }: AccountCall<OneSymbolMap>) {
    return this.maps.delete(caller, account, input.from);
  }
}
