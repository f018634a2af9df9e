import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { Request } from 'express';
import { EndpointDispatcher, type RawCall } from '../../access/endpoint-dispatcher.js';
import { Authenticator } from '../../access/authenticator.js';
import {
  ENDPOINT,
  IDEMPOTENCY_FIELD,
  IDEMPOTENCY_HEADER,
  TICKET_PARAMETERS,
  placeOf,
  type EndpointSpec,
} from '../../platform/api/endpoint.js';
import { inputOf } from '../../platform/api/endpoints.js';
import { isRecord, unknownFields } from '../../platform/api/validate.js';
import { ApiError, invalid } from '../../platform/errors.js';

export function specOf(context: ExecutionContext): EndpointSpec | undefined {
  return Reflect.getMetadata(ENDPOINT, context.getHandler()) as EndpointSpec | undefined;
}

/** Gathers a REST request's fields, and has `EndpointDispatcher` check its rate, access and input. */
@Injectable()
export class RestGuard implements CanActivate {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly dispatcher: EndpointDispatcher,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const spec = specOf(context);
    if (!spec) return true;
    const request = context.switchToHttp().getRequest<Request>();
    const sender =
      spec.access === 'visitor'
        ? this.authenticator.visitorOf(request)
        : spec.access === 'anyone'
          ? this.authenticator.anonymousCallerOf(request)
          : this.authenticator.callerOf(request);
    const via = sender.caller.kind === 'person' ? 'dashboard' : 'rest';
    const call = await this.dispatcher.admit(spec, { ...sender, via, ...gatherFields(request, spec) });
    Object.assign(request, { call });
    return true;
  }
}

/** A field in the wrong place is refused, never dropped: an idempotency key in the body would protect nothing. */
function gatherFields(request: Request, spec: EndpointSpec): Pick<RawCall, 'fields' | 'malformed'> {
  const known = Object.keys(inputOf(spec).shape);
  const body: unknown = request.body ?? {};
  const key = known.includes(IDEMPOTENCY_FIELD) ? request.get(IDEMPOTENCY_HEADER) : undefined;
  const carried = { query: request.query, body: isRecord(body) ? body : {} };
  const fields = {
    ...carried.query,
    ...carried.body,
    ...request.params,
    ...(key !== undefined && { [IDEMPOTENCY_FIELD]: key }),
  };

  if (TICKET_PARAMETERS.some((name) => !/^\d+$/.test(String(request.params[name] ?? 0)))) {
    return { fields, malformed: new ApiError('bad_request', 'A ticket is a whole number.') };
  }
  if (!isRecord(body)) return { fields, malformed: invalid('The body must be a JSON object.') };

  for (const [place, given] of Object.entries(carried)) {
    const belonging = known.filter((name) => placeOf(name, spec) === place);
    const strays = Object.keys(given).filter((name) => !belonging.includes(name));
    const misplaced = strays.find((name) => known.includes(name));
    if (misplaced) {
      const home = misplaced === IDEMPOTENCY_FIELD ? `${IDEMPOTENCY_HEADER} header` : placeOf(misplaced, spec);
      return { fields, malformed: invalid(`${misplaced} belongs in the ${home}, not in the ${place}.`) };
    }
    if (strays.length > 0) return { fields, malformed: invalid(unknownFields(strays, belonging)) };
  }
  return { fields };
}
