import { inboxQuerySchema, listInbox, markRead, markReadSchema } from '@app/outside';
import { envelope, Runtime, type Envelope } from '@app/runtime';
import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { Answers, anyObject } from '../openapi.js';

@ApiTags('Inbox')
@Controller('automation/inbox')
export class InboxController {
  constructor(private readonly runtime: Runtime) {}

  @Get()
  @Answers("A recipient's in-app messages, newest first", z.object({ unread: z.int(), messages: z.array(anyObject) }))
  async list(@Query({ schema: inboxQuerySchema }) query: z.output<typeof inboxQuerySchema>): Promise<Envelope> {
    return envelope(await listInbox(this.runtime.services.database, query));
  }

  @Post('read')
  @Answers('Mark messages as read, and count those that were not', z.int())
  async read(@Body({ schema: markReadSchema }) selection: z.output<typeof markReadSchema>): Promise<Envelope> {
    return envelope(await markRead(this.runtime.services.database, selection));
  }
}
