import {
  flowDocumentSchema,
  HeadraceError,
  idSchema,
  objectSchema,
  parseInput,
  strictObject,
  textOrNumber,
  toJsonSchema,
} from '@app/engine';
import { envelope, Runtime, type Envelope } from '@app/runtime';
import { ExactReply } from '@app/service';
import { Body, Controller, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { Answers, anyObject } from './openapi.js';

const byModel = strictObject({ modelName: z.string() });
const byId = strictObject({ id: idSchema });
const publication = z.object({
  id: z.string(),
  name: z.string(),
  version: z.int(),
  changed: z.boolean(),
  triggers: z.array(anyObject),
  warnings: z.array(anyObject),
});

@ApiTags('Flows')
@Controller()
export class FlowsController {
  constructor(private readonly runtime: Runtime) {}

  @Put('automation/flows/:name')
  @Answers('Check, store and publish a flow document', publication)
  @ApiBody({ schema: toJsonSchema(flowDocumentSchema) })
  async put(@Param('name') name: string, @Body() body: unknown): Promise<Envelope> {
    const document = parseInput(objectSchema, body, 'The body');
    if (typeof document.name === 'string' && document.name !== name) {
      throw new HeadraceError('BAD_REQUEST', `The document's name is "${document.name}", but the path says "${name}"`);
    }
    return envelope(await this.runtime.publisher.put({ ...document, name: document.name ?? name }));
  }

  @Get('automation/flows/:name')
  @Answers('The published document', anyObject)
  async get(@Param('name', { schema: textOrNumber }) name: string): Promise<ExactReply> {
    const document = await this.runtime.publisher.get(name);
    if (!document) throw new HeadraceError('NOT_FOUND', `No flow "${name}" is published`);
    return new ExactReply(document);
  }

  @Post('automation/flows/:name/publish')
  @Answers('Publish the draft that the entity endpoints have edited', publication)
  async publish(@Param('name') name: string): Promise<Envelope> {
    return envelope(await this.runtime.publisher.publishDraft(name));
  }

  @Post('automation/flows/:name/pause')
  @Answers("Keep an async flow's events, and start none of its runs", z.boolean())
  async pause(@Param('name') name: string): Promise<Envelope> {
    await this.runtime.control.pause(name, true);
    return envelope(true);
  }

  @Post('automation/flows/:name/resume')
  @Answers('Run the events that a paused flow has kept', z.boolean())
  async resume(@Param('name') name: string): Promise<Envelope> {
    await this.runtime.control.pause(name, false);
    return envelope(true);
  }

  @Get('FlowConfig/getByModel')
  @Answers('The flows that have a trigger on a model', z.array(anyObject))
  async getByModel(@Query({ schema: byModel }) { modelName }: z.output<typeof byModel>): Promise<ExactReply> {
    return new ExactReply(await this.runtime.data.flowsByModel(modelName));
  }

  @Get('FlowConfig/getFlowById')
  @Answers("A flow's draft, with its triggers, nodes and edges", anyObject)
  async getFlowById(@Query({ schema: byId }) { id }: z.output<typeof byId>): Promise<ExactReply> {
    return new ExactReply(await this.runtime.data.flowById(id));
  }

  @Get('workflow-node-types')
  @Answers(
    'The node types, each with the JSON Schema of its nodeParams',
    z.object({ nodes: z.array(anyObject), actions: z.array(anyObject) }),
  )
  nodeTypes(): Envelope {
    const nodes = this.runtime.services.catalogues.registry.list().map(({ type, metadata, effects, params }) => ({
      type,
      ...metadata,
      effects,
      configSchema: toJsonSchema(params),
    }));
    return envelope({ nodes, actions: [] });
  }
}
