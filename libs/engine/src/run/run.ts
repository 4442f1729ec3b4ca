import type { Value, ValueObject } from '@app/expression';
import type { CompiledFlow } from '../compile/compiled-flow.js';
import type { HeadraceError } from '../errors.js';
import type { Statement, StatementResult } from '../query/statement.js';
import type { Secrets } from './secrets.js';

export type StepStatus = 'completed' | 'skipped' | 'failed';

/** A tuple, because every run stores one for each node. No status means completed. */
export type Step = [node: string, ms: number, status?: StepStatus, message?: string];

/** All that a run needs to go on in another process. Plain data. */
export type RunState = {
  /** The NodeContext. */
  context: ValueObject;
  /** The nodes that are due next. Branches that meet at a node become one cursor. */
  cursors: string[];
  returned: Value;
  trace: Step[];
};

export type RunEnd = { status: 'Completed' } | { status: 'Failed'; error: HeadraceError; node?: string };

/** The world as a run sees it. The engine does no I/O of its own. */
export interface RunHost {
  /** May wait to be merged with the same statement from other runs. */
  execute(statement: Statement, values: Value[]): Promise<StatementResult>;
  /** Gives a sync child's result, `true` for an async child, and `null` if it is not started. */
  startSubflow(trigger: string, params: ValueObject): Promise<Value>;
  /** The task leaves only if the run's transaction commits. */
  enqueueTask(node: string, handler: string, params: ValueObject): void;
  warn(node: string, message: string): void;
  /** Present when finished nodes outlive a failure: runs one node so that its failure undoes only itself. */
  readonly isolate?: <T>(node: () => Promise<T>) => Promise<T>;
}

export interface Run {
  readonly flow: CompiledFlow;
  readonly state: RunState;
  readonly secrets: Secrets;
  readonly host: RunHost;
}

export const initialState = (flow: CompiledFlow, context: ValueObject): RunState => ({
  context,
  cursors: flow.start === undefined ? [] : [flow.start],
  returned: null,
  trace: [],
});
