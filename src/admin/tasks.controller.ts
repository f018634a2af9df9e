import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { OPERATOR } from '../access/roles.js';
import { Clock } from '../clock/clock.js';
import { Endpoint } from '../platform/api/endpoint.js';
import { TaskRuns } from '../platform/scheduler/task-runs.js';
import { LIST_TASKS } from './admin.tools.js';
import { TaskView, taskView } from './tasks.dto.js';

/** The same list twice: for an operator in person or at the command line, and for an operator key. */
@Controller()
export class TasksController {
  constructor(private readonly runs: TaskRuns) {}

  @Endpoint({
    route: 'GET /v1/tasks',
    manual: { name: 'list_tasks', title: 'List recurring tasks', description: LIST_TASKS.description },
    access: OPERATOR,
    output: z.array(TaskView),
  })
  async list() {
    return (await this.runs.list()).map((run) => taskView(run, Clock.nowMs()));
  }

  @Endpoint({
    route: 'GET /v1/admin/tasks',
    manual: LIST_TASKS,
    access: { on: 'caller', scope: 'admin:read' },
    output: z.array(TaskView),
  })
  listForKey() {
    return this.list();
  }
}
