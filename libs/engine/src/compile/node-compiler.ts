import type { FlowDocument } from '../document/flow-document.js';
import { UNREADABLE } from '../document/read-document.js';
import { suggest } from '../errors.js';
import type { Effect, NodeDefinition, NodeHandler, NodeRegistry } from '../node/definition.js';
import { isWrite, type Statement } from '../query/statement.js';
import { errorSlotOf } from '../run/step.js';
import { warnAboutCall } from './call-warnings.js';
import type { CompiledNode } from './compiled-flow.js';
import type { Diagnostics } from './diagnostics.js';
import { compilePolicy } from './exception-policy.js';
import { outwards, type Vertex } from './graph.js';
import { NodeBuilder, returnSlotOf, type FlowEnvironment } from './node-builder.js';
import type { Vantage } from './variables.js';

const unusable: NodeHandler = () => ({ kind: 'fail', code: 'FLOW_BROKEN', message: 'This node did not compile' });

const descendantsOf = (vertex: Vertex): Vertex[] =>
  vertex.children.flatMap((child) => [child, ...descendantsOf(child)]);

export interface FlowTraits {
  document: FlowDocument;
  readonly: boolean;
  /** It runs inside the transaction of a write. */
  onWrites: boolean;
}

/** Compiles a flow's nodes, each before its children, so that every name is declared before it is read. */
export class NodeCompiler {
  readonly nodes = new Map<string, CompiledNode>();
  private readonly vertices = new Map<string, Vertex>();
  private readonly statements = new Map<Vertex, Statement[]>();
  private rank = 0;

  constructor(
    private readonly registry: NodeRegistry,
    private readonly flow: FlowEnvironment,
    private readonly traits: FlowTraits,
  ) {}

  compileBlock(vertices: readonly Vertex[]): void {
    for (const vertex of vertices) {
      this.vertices.set(vertex.ref, vertex);
      this.nodes.set(vertex.ref, this.compile(vertex));
      this.compileBlock(vertex.children);
    }
  }

  private ownEffects({ node }: Vertex): readonly Effect[] {
    return this.registry.get(node.nodeType)?.effects ?? ['calls-out'];
  }

  private effectsOf(vertex: Vertex): Effect[] {
    return [vertex, ...descendantsOf(vertex)].flatMap((member) => this.ownEffects(member));
  }

  private definitionOf({ node, diagnostics, children }: Vertex): NodeDefinition | undefined {
    const definition = this.registry.get(node.nodeType);
    if (!definition && node.nodeType !== UNREADABLE) {
      const types = this.registry.list().map(({ type }) => type);
      diagnostics
        .at(['nodeType'])
        .fault('UNKNOWN_NODE_TYPE', `Unknown node type "${node.nodeType}"`, suggest(node.nodeType, types));
    }
    if (definition && (definition.body === undefined) !== (children.length === 0)) {
      const [message, hint] = definition.body
        ? ['needs child nodes', 'Put its steps into childNodes.']
        : ['takes no child nodes', 'Only a loop or a Scope does.'];
      diagnostics.fault('INVALID_PROPERTY', `${node.nodeType} ${message}`, hint);
    }
    return definition;
  }

  private compile(vertex: Vertex): CompiledNode {
    const { node, ref, diagnostics, outgoing, ancestors } = vertex;
    const { flow } = this;
    const definition = this.definitionOf(vertex);
    const inputs: (readonly string[])[] = [];
    const builder = (at: Diagnostics, more?: Partial<Vantage>) =>
      new NodeBuilder(flow, { vertex, afterNode: false, inputs, diagnostics: at, ...more });

    const atParams = diagnostics.at(['nodeParams']);
    const params = definition && atParams.parse(definition.params, node.nodeParams);
    const statementsBefore = flow.effects.statements.length;
    const handler =
      params === undefined ? undefined : atParams.attempt(() => definition?.compile(params, builder(atParams)));
    const statements = flow.effects.statements.slice(statementsBefore);
    this.statements.set(vertex, statements);
    if (this.traits.readonly && statements.some(isWrite)) {
      diagnostics.fault(
        'READONLY_FLOW',
        `${node.nodeType} writes, which a readonly flow or a ValidationFlow cannot`,
        'Remove the node, or make this an AutomatedFlow that is not readonly.',
      );
    }

    const retry = node.retry ?? definition?.retry;
    const retries = retry !== undefined && retry.maxAttempts > 1;
    const recovers = retries || outgoing.some(({ on }) => on === 'error');
    const effects = this.effectsOf(vertex);
    const touchesData = effects.some((effect) => effect === 'reads' || effect === 'writes' || effect === 'starts');
    flow.effects.waits ||= retries || effects.includes('calls-out');
    flow.effects.needsOwnConnection ||=
      effects.includes('stores') ||
      node.timeoutMs !== undefined ||
      (touchesData && (recovers || definition?.body !== undefined));
    if (this.traits.onWrites && node.retry) {
      diagnostics
        .at(['retry'])
        .warn('IGNORED_PROPERTY', "Nothing is retried inside a writer's transaction", 'Make the flow async.');
    }

    const descendants = descendantsOf(vertex);
    const loop = [...outwards(vertex.parent)].find((outer) => flow.variables.isLoop(outer));
    const edges = outgoing.map(({ target, on, condition, diagnostics: at }) => ({
      target: target.ref,
      on,
      condition: builder(at, { afterNode: true, handler: on === 'error' ? target : undefined }).condition(
        'condition',
        condition,
      ),
    }));
    return {
      ref,
      inputs,
      edges,
      recovers,
      touchesData,
      rank: this.rank++,
      id: node.id,
      type: node.nodeType,
      retry: retries ? { ...retry, callsOnly: !node.retry } : undefined,
      timeoutMs: node.timeoutMs,
      callsOut: effects.includes('calls-out'),
      mayWait: retries || effects.includes('calls-out') || effects.includes('starts'),
      handler: handler ?? unusable,
      condition: builder(diagnostics).condition('nodeCondition', node.nodeCondition),
      policy:
        node.exceptionPolicy &&
        compilePolicy(node.exceptionPolicy, builder(diagnostics.at(['exceptionPolicy']), { afterNode: true })),
      onlyTargets: edges.every(({ on, condition }) => !on && !condition)
        ? edges.map(({ target }) => target)
        : undefined,
      follows: (other) => ancestors.has(this.vertices.get(other)!),
      returnSlot: loop && returnSlotOf(loop.ref),
      body: vertex.children[0] && {
        start: vertex.children[0].ref,
        refs: new Set(descendants.map((child) => child.ref)),
        slots: [
          returnSlotOf(ref),
          ...descendants.filter(({ handlesErrors }) => handlesErrors).map((child) => errorSlotOf(child.ref)),
        ],
      },
    };
  }

  /** Call it when every node has been compiled. */
  warnAboutCalls(): void {
    const { onWrites, document } = this.traits;
    const surroundings = {
      onWrites,
      statements: this.statements,
      isLoop: this.flow.variables.isLoop,
      rollbackOnFail: document.rollbackOnFail,
    };
    for (const vertex of this.vertices.values()) {
      if (this.registry.get(vertex.node.nodeType) && this.ownEffects(vertex).includes('calls-out'))
        warnAboutCall(vertex, surroundings);
    }
  }
}
