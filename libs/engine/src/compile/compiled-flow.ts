import type { Evaluator, Value, ValueObject } from '@app/expression';
import type { EventType, FlowDocument } from '../document/flow-document.js';
import type { Model } from '../model/model.js';
import type { NodeHandler } from '../node/definition.js';
import type { Outcome } from '../node/outcome.js';
import type { Statement } from '../query/statement.js';
import type { Run } from '../run/run.js';

export interface CompiledEdge {
  readonly target: string;
  readonly condition?: Evaluator<Run>;
}

export interface CompiledNode {
  /** The node's key, else its id: its name in the NodeContext, in cursors and in traces. */
  readonly ref: string;
  readonly id?: string;
  readonly type: string;
  /** Its place in a topological order of the graph. */
  readonly rank: number;
  readonly hasEffects: boolean;
  /** The paths in the NodeContext that it reads. Results never change, so these are its inputs even after the run. */
  readonly inputs: readonly (readonly string[])[];
  readonly condition?: Evaluator<Run>;
  readonly handler: NodeHandler;
  readonly policy?: (run: Run, result: Value) => Outcome | undefined;
  readonly edges: readonly CompiledEdge[];
}

export type RowOperation = 'create' | 'update' | 'delete';

export interface CompiledTrigger {
  readonly id?: string;
  readonly key?: string;
  readonly eventType: EventType;
  readonly active: boolean;
  /** It did not compile, so nobody can tell which events it would match. */
  readonly faulty: boolean;
  readonly modelName?: string;
  readonly model?: Model;
  /** The row changes that it listens to. */
  readonly operations: readonly RowOperation[];
  /** An update counts only if it changes one of these. Empty means any update. */
  readonly watchedFields: readonly string[];
  /** The schedule whose ticks it takes. */
  readonly cronId?: string;
  readonly topic?: string;
  readonly condition?: (context: ValueObject) => Value;
}

/** Something outside the document that a node names. `path` and `node` place a fault about it. */
export interface Dependency {
  readonly name: string;
  readonly path: readonly PropertyKey[];
  readonly node?: string;
}

/** What the flow's own nodes can do. */
export interface FlowEffects {
  readonly statements: Statement[];
  readonly subflows: Dependency[];
  readonly taskHandlers: Dependency[];
  callsOut: boolean;
}

/** How an async flow's runs are held back. */
export interface FlowControl {
  readonly key?: (context: ValueObject) => Value;
  /** Runs in progress at once, for each key. */
  readonly limit?: number;
  readonly debounceMs?: number;
}

export interface CompiledFlow {
  readonly document: FlowDocument;
  readonly sync: boolean;
  readonly readonly: boolean;
  readonly triggers: readonly CompiledTrigger[];
  readonly nodes: ReadonlyMap<string, CompiledNode>;
  readonly control?: FlowControl;
  readonly start?: string;
  readonly effects: FlowEffects;
}
