import { Controller } from '@nestjs/common';
import { READ_ACCOUNTS } from '../../accounts/account-call.js';
import { Called, Endpoint, type Call } from '../../platform/api/endpoint.js';
import { LIST_NOTICES } from '../overview.tools.js';
import { NoticeList } from './notice-list.service.js';
import { NoticePage, NoticeQuery } from './notices.dto.js';

@Controller()
export class NoticesController {
  constructor(private readonly notices: NoticeList) {}

  @Endpoint({
    route: 'GET /v1/notices',
    manual: LIST_NOTICES,
    access: READ_ACCOUNTS,
    input: NoticeQuery,
    output: NoticePage,
    errors: ['no_such_account'],
  })
  list(@Called() { caller, subject: workspaces, input }: Call<string[], NoticeQuery>) {
    return this.notices.page(caller, workspaces, input);
  }
}
