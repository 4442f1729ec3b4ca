import { Readable } from 'node:stream';
import { HeadraceError } from '@app/engine';
import { contentDisposition, findReport, readReport } from '@app/outside';
import { Runtime } from '@app/runtime';
import { Controller, Get, Param, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';

@ApiTags('Reports')
@Controller('automation/reports')
export class ReportsController {
  constructor(private readonly runtime: Runtime) {}

  @Get(':id')
  @ApiOperation({ summary: 'Download the file that a GenerateReport node has made' })
  @ApiOkResponse({ description: 'The file', content: { '*/*': { schema: { type: 'string', format: 'binary' } } } })
  async download(@Param('id') id: string, @Res() reply: FastifyReply): Promise<void> {
    const { database } = this.runtime.services;
    const report = await findReport(database, id);
    if (!report) throw new HeadraceError('NOT_FOUND', `There is no report ${id}. Reports are pruned with the history`);
    await reply
      .headers({
        'content-type': report.contentType,
        'content-length': report.bytes,
        'content-disposition': contentDisposition(report.fileName),
        'cache-control': 'private, no-store',
        'x-content-type-options': 'nosniff',
      })
      .send(Readable.from(readReport(database, report), { objectMode: false }));
  }
}
