import { Controller } from '@nestjs/common';
import { Called, Endpoint, type Call } from '../platform/api/endpoint.js';
import {
  Completeness,
  CompletenessView,
  EventView,
  eventView,
  NamedEvent,
  NewEvent,
  NewUpload,
  UploadView,
} from './news.dto.js';
import { NewsService } from './news.service.js';

/** An event can close positions on every account of the workspace. */
const ADD = { on: 'workspace', scope: 'manage', also: 'trade', only: 'unbounded' } as const;
/** These can let an entry through that the news rules barred, and only a person may relax a limit. */
const RELAX = { on: 'workspace', scope: 'manage', only: 'person' } as const;

@Controller()
export class NewsController {
  constructor(private readonly news: NewsService) {}

  @Endpoint({
    route: 'POST /v1/workspaces/:workspace/news/events',
    manual: {
      name: 'add_news_event',
      title: 'Add a news event',
      description: 'Adding it again changes nothing. It does not make the calendar count as complete.',
    },
    access: ADD,
    input: NewEvent,
    output: EventView,
    statuses: [201],
    errors: ['too_many'],
  })
  async add(@Called() { caller, subject: workspace, input }: Call<string, NewEvent>) {
    return eventView(await this.news.add(caller, workspace, input));
  }

  @Endpoint({
    route: 'DELETE /v1/workspaces/:workspace/news/events/:event',
    manual: { name: 'remove_news_event', title: 'Remove a news event', description: 'One that was added or uploaded.' },
    access: RELAX,
    input: NamedEvent,
    output: EventView,
    errors: ['no_such_event'],
  })
  async remove(@Called() { caller, subject: workspace, input }: Call<string, NamedEvent>) {
    return eventView(await this.news.remove(caller, workspace, input.event));
  }

  @Endpoint({
    route: 'POST /v1/workspaces/:workspace/news/uploads',
    manual: {
      name: 'upload_news',
      title: 'Upload a news calendar',
      description: 'It is taken whole or not at all. Uploading it again changes nothing.',
    },
    access: RELAX,
    input: NewUpload,
    output: UploadView,
    errors: ['too_many'],
  })
  upload(@Called() { caller, subject: workspace, input }: Call<string, NewUpload>) {
    return this.news.upload(caller, workspace, input);
  }

  @Endpoint({
    route: 'PUT /v1/workspaces/:workspace/news/completeness',
    manual: {
      name: 'set_news_complete',
      title: 'Say until when the news calendar is complete',
      description: 'It takes the place of what earlier uploads and calls said, but not of what the feed covers.',
    },
    access: RELAX,
    input: Completeness,
    output: CompletenessView,
  })
  declareComplete(@Called() { caller, subject: workspace, input }: Call<string, Completeness>) {
    return this.news.declareComplete(caller, workspace, input);
  }
}
