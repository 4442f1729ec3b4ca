import { Records, type Connection } from '@app/data';
import {
  HeadraceError,
  idSchema,
  isId,
  modelOf,
  strictObject,
  textOrNumber,
  type Models,
  type Step,
} from '@app/engine';
import type { Value, ValueObject } from '@app/expression';
import { describeVersions } from '@app/store';
import { z } from 'zod';
import { NO_FLOW } from '../catalogue/published-flow.js';
import { expandStep } from '../execution/run-record.js';
import { Drafts } from '../flows/drafts.js';
import type { Services } from '../services.js';

export const runQuerySchema = strictObject({
  flow: textOrNumber.optional().describe("The flow's name"),
  status: z
    .preprocess(
      (status) =>
        typeof status === 'string' ? status.charAt(0).toUpperCase() + status.slice(1).toLowerCase() : status,
      z.enum(['Pending', 'Completed', 'Failed', 'Cancelled']),
    )
    .optional(),
  model: textOrNumber.optional(),
  rowId: textOrNumber.optional(),
  before: idSchema.optional().describe('The last id of the previous page'),
  limit: z.coerce.number().int().min(1).max(10_000).default(50),
});

export type RunQuery = z.input<typeof runQuerySchema>;

/** An event in the outbox, in the shape of the run that it will be. */
function pendingRun({
  id,
  flowId,
  versionId,
  triggerId,
  triggerType,
  sourceModel,
  rowId,
  attempts,
  lastError,
  dueTime,
  createdTime,
}: ValueObject) {
  const error = lastError ? { message: lastError } : null;
  const fields = { id, flowId, versionId, triggerId, triggerType, rowId, attempts, dueTime, createdTime, error };
  return { ...fields, currentStatus: 'Pending', modelName: sourceModel, result: null, trace: [] } as ValueObject;
}

/** Runs, newest first: the finished ones from the history, and the pending ones from the outbox. */
export class RunHistory {
  constructor(
    private readonly services: Services,
    private readonly flowModels: Models,
  ) {}

  list({ flow, status, model, rowId, before, limit }: z.output<typeof runQuerySchema>): Promise<ValueObject[]> {
    return this.services.database.withConnection(async (connection) => {
      const flowId = flow === undefined ? undefined : await this.flowIdOf(connection, flow);
      const pending = status === 'Pending';
      const equal = Object.entries(
        pending
          ? { flowId, status, sourceModel: model, rowId }
          : { flowId, currentStatus: status, modelName: model, rowId },
      );
      // In a list, a value such as `{{ @id }}` stays data.
      const filters: Value[] = equal.flatMap(([field, value]) => (value === undefined ? [] : [[field, 'IN', [value]]]));
      if (before !== undefined) filters.push(['id', '<', before]);
      const rows = await this.records(connection, pending ? 'FlowEvent' : 'FlowInstance').search({
        filters,
        orders: ['id', 'DESC'],
        limit,
      });
      return this.present(connection, pending ? rows.map(pendingRun) : rows);
    });
  }

  /** With the event and each node's input and output, if the run failed or ran in `debugMode`. */
  get(id: string): Promise<ValueObject> {
    return this.services.database.withConnection(async (connection) => {
      const find = (entity: string) =>
        isId(id) ? this.records(connection, entity).getByIds([id]) : Promise.resolve([]);
      // The outbox is read first, so that a run that finishes in between is found in the history.
      const [queued, finished] = [await find('FlowEvent'), await find('FlowInstance')];
      const [run] = await this.present(connection, finished.length > 0 ? finished : queued.map(pendingRun));
      if (!run) throw new HeadraceError('NOT_FOUND', `There is no run with the id ${id}`);
      const [detail] = await this.records(connection, 'FlowDebugHistory').getByIds([id]);
      return detail ? { ...run, event: detail.eventMessage!, trace: detail.nodeTrace! } : run;
    });
  }

  private records(connection: Connection, entity: string): Records {
    return new Records(connection, modelOf(this.flowModels, entity));
  }

  private async flowIdOf(connection: Connection, name: string): Promise<Value> {
    const config = await new Drafts(connection, this.flowModels).config('name', name);
    if (!config) throw new HeadraceError('NOT_FOUND', `There is no flow "${name}"`);
    return config.id!;
  }

  private async present(connection: Connection, rows: readonly ValueObject[]): Promise<ValueObject[]> {
    const versionIds = [...new Set(rows.map(({ versionId }) => versionId as string))];
    const versions = new Map((await describeVersions(connection, versionIds)).map((version) => [version.id, version]));
    return rows.map(({ id, versionId, currentStatus, trace, causes, ...row }) => {
      const { name, number } = versions.get(versionId as string) ?? { name: NO_FLOW.name, number: 0 };
      const chain = (causes ?? []) as ValueObject[];
      return {
        id: id!,
        flow: name,
        version: number,
        status: currentStatus!,
        ...row,
        trace: (trace as unknown as Step[]).map(expandStep),
        depth: chain.length,
        cause: chain.at(-1) ?? null,
        causes: chain,
      };
    });
  }
}
