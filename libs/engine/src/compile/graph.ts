import type { FlowDocument, NodeDocument } from '../document/flow-document.js';
import { suggest } from '../errors.js';
import { CONTEXT_NAMES } from '../run/context.js';
import type { Diagnostics } from './diagnostics.js';

const LITERALS = ['true', 'false', 'null', 'nil', 'in', 'ChronoUnit'];

export interface Vertex {
  readonly node: NodeDocument;
  readonly ref: string;
  /** Its place in `nodeList`. */
  readonly index: number;
  readonly diagnostics: Diagnostics;
  readonly outgoing: { target: Vertex; condition?: string; diagnostics: Diagnostics }[];
  /** Every node that can run before it. */
  readonly ancestors: Set<Vertex>;
}

export interface Graph {
  /** Each node comes after all that lead to it; the first is the start. */
  readonly order: readonly Vertex[];
  /** By key and by id. */
  readonly named: ReadonlyMap<string, Vertex>;
}

function nameVertices(vertices: readonly Vertex[]): Map<string, Vertex> {
  const named = new Map<string, Vertex>();
  for (const vertex of vertices) {
    for (const name of [vertex.node.key, vertex.node.id]) {
      if (name === undefined) continue;
      if (CONTEXT_NAMES.includes(name) || LITERALS.includes(name)) {
        vertex.diagnostics.fault(
          'RESERVED_NAME',
          `"${name}" has a meaning in expressions`,
          'Give the node another key.',
        );
      } else if (named.has(name)) {
        vertex.diagnostics.fault('DUPLICATE_NODE', `Two nodes are called "${name}"`, 'Give each its own key and id.');
      } else named.set(name, vertex);
    }
  }
  return named;
}

function linkEdges(document: FlowDocument, named: ReadonlyMap<string, Vertex>, root: Diagnostics): void {
  const ids = new Set<string | undefined>();
  document.edgeList.forEach((edge, index) => {
    const diagnostics = root.at(['edgeList', index]);
    if (edge.id !== undefined && ids.has(edge.id))
      diagnostics.fault('INVALID_EDGE', `Two edges have the id ${edge.id}`, 'Give each its own id, or none.');
    ids.add(edge.id);
    const [source, target] = (['source', 'target'] as const).map((end) => {
      const names = [edge[end], edge[`${end}Id`]].filter((name) => name !== undefined);
      const unknown = names.find((name) => !named.has(name));
      const [vertex, ...others] = new Set(names.map((name) => named.get(name)));
      if (unknown !== undefined)
        diagnostics.fault('UNKNOWN_NODE', `No node is called "${unknown}"`, suggest(unknown, named.keys()));
      else if (!vertex || others.length) {
        diagnostics.fault('INVALID_EDGE', `The edge needs one ${end}`, `Give "${end}" (a key) or "${end}Id".`);
      }
      return vertex;
    });
    if (source && target) source.outgoing.push({ target, condition: edge.condition, diagnostics });
  });
}

/** Kahn's algorithm. Among the nodes that are ready, `sequence` and then list order decide. */
function sortTopologically(vertices: readonly Vertex[]): Vertex[] {
  const waitingFor = new Map(vertices.map((vertex) => [vertex, 0]));
  for (const { target } of vertices.flatMap((vertex) => vertex.outgoing))
    waitingFor.set(target, waitingFor.get(target)! + 1);
  const roots = vertices.filter((vertex) => waitingFor.get(vertex) === 0);
  const start = roots.find((vertex) => vertex.outgoing.length > 0) ?? roots[0];

  const order: Vertex[] = [];
  for (let next = start; next; next = vertices.find((vertex) => waitingFor.get(vertex) === 0)) {
    waitingFor.delete(next);
    order.push(next);
    if (next !== start && !next.ancestors.has(start!)) {
      next.diagnostics.fault(
        'UNREACHABLE_NODE',
        `No edge leads here from the start, "${start!.ref}"`,
        'Add an edge to this node, or remove it.',
      );
    }
    for (const { target } of next.outgoing) {
      waitingFor.set(target, waitingFor.get(target)! - 1);
      for (const ancestor of [next, ...next.ancestors]) target.ancestors.add(ancestor);
    }
  }
  const stuck = [...waitingFor.keys()];
  stuck[0]?.diagnostics.fault(
    'CYCLE',
    `The edges form a cycle, so these never run: ${stuck.map(({ ref }) => ref).join(', ')}`,
    'Remove the edge that leads back.',
  );
  // Their order is undefined, so no reference between them is reported as too early.
  for (const vertex of stuck) for (const other of vertices) vertex.ancestors.add(other);
  return [...order, ...stuck];
}

/** With edges, edges decide. Without, nodes run by `sequence`, then in list order. */
export function buildGraph(document: FlowDocument, root: Diagnostics): Graph {
  const vertices = document.nodeList
    .map((node, index): Vertex => ({
      node,
      index,
      ref: node.key ?? node.id ?? `nodeList[${index}]`,
      diagnostics: root.at(['nodeList', index], node.key ?? node.id ?? node.name),
      outgoing: [],
      ancestors: new Set(),
    }))
    .sort((a, b) => a.node.sequence - b.node.sequence);
  const named = nameVertices(vertices);
  if (document.edgeList.length > 0) linkEdges(document, named, root);
  else vertices.forEach((target, index) => vertices[index - 1]?.outgoing.push({ target, diagnostics: root }));
  return { order: sortTopologically(vertices), named };
}
