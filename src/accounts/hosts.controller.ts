import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { OPERATOR } from '../access/roles.js';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import { HostChange, HostCheckup, HostView, NamedHost, NewHost } from './hosts.dto.js';
import { HostsService } from './hosts.service.js';

/** Only the operator manages hosts, because a host is given the broker passwords of every workspace. */
@Controller()
export class HostsController {
  constructor(private readonly hosts: HostsService) {}

  @Endpoint({
    route: 'GET /v1/hosts',
    manual: { name: 'list_hosts', title: 'List terminal hosts', description: 'Each with its load and its health now.' },
    access: OPERATOR,
    output: z.array(HostView),
  })
  list() {
    return this.hosts.list();
  }

  @Endpoint({
    route: 'POST /v1/hosts',
    manual: { name: 'add_host', title: 'Add a terminal host', description: 'It must answer, or nothing is stored.' },
    access: OPERATOR,
    input: NewHost,
    output: HostView,
    statuses: [201],
    errors: ['already_exists', 'host_unreachable'],
  })
  add(@Called() { caller, input }: Call<undefined, NewHost>) {
    return this.hosts.pair(caller, input);
  }

  @Endpoint({
    route: 'GET /v1/hosts/:host/checkup',
    manual: { name: 'check_host', title: 'Examine a terminal host', description: 'Each finding names its fix.' },
    access: OPERATOR,
    input: NamedHost,
    output: HostCheckup,
    errors: ['no_such_host', 'host_unreachable', 'terminal_timeout'],
  })
  checkUp(@Called() { input }: Call<undefined, NamedHost>) {
    return this.hosts.checkUp(input.host);
  }

  @Endpoint({
    route: 'PATCH /v1/hosts/:host',
    manual: { name: 'change_host', title: 'Change a terminal host', description: 'What is left out stays.' },
    access: OPERATOR,
    input: HostChange,
    output: HostView,
    errors: ['no_such_host'],
  })
  change(@Called() { caller, input }: Call<undefined, HostChange>) {
    return this.hosts.change(caller, input);
  }

  @Endpoint({
    route: 'DELETE /v1/hosts/:host',
    manual: { name: 'remove_host', title: 'Remove a terminal host', description: 'It must have no accounts.' },
    access: OPERATOR,
    input: NamedHost,
    output: HostView,
    errors: ['no_such_host', 'host_in_use'],
  })
  remove(@Called() { caller, input }: Call<undefined, NamedHost>) {
    return this.hosts.remove(caller, input.host);
  }
}
