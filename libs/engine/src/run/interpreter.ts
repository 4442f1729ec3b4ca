import type { CompiledNode } from '../compile/compiled-flow.js';
import { HeadraceError, toHeadraceError } from '../errors.js';
import type { Outcome } from '../node/outcome.js';
import type { Run, RunEnd, Step } from './run.js';

/** The earliest due node in the graph's order, so that a join runs once, after every branch that was taken. */
function nextNode({ flow, state }: Run): CompiledNode | undefined {
  let next: CompiledNode | undefined;
  for (const cursor of state.cursors) {
    const node = flow.nodes.get(cursor)!;
    if (!next || node.rank < next.rank) next = node;
  }
  return next;
}

function followEdges(run: Run, node: CompiledNode): string[] {
  const cursors = run.state.cursors.filter((cursor) => cursor !== node.ref);
  for (const { target, condition } of node.edges) {
    if ((!condition || condition(run) === true) && !cursors.includes(target)) cursors.push(target);
  }
  return cursors;
}

/** Stores the node's result, lets its exception policy judge it, and gives the next cursors. */
function conclude(run: Run, node: CompiledNode, step: Step, handled: Outcome): string[] {
  let outcome = handled;
  if (handled.kind === 'advance') {
    const result = (run.state.context[node.ref] = handled.result ?? null);
    if (handled.returns !== undefined) run.state.returned = handled.returns;
    outcome = node.policy?.(run, result) ?? handled;
  }
  if (outcome.kind === 'fail') throw new HeadraceError(outcome.code, outcome.message);
  if (outcome.warning) {
    step.push('completed', outcome.warning);
    run.host.warn(node.ref, outcome.warning);
  }
  return outcome.kind === 'complete' ? [] : followEdges(run, node);
}

/** Stays synchronous where the node does, which spares most nodes a promise. */
function perform(run: Run, node: CompiledNode, step: Step): string[] | Promise<string[]> {
  if (node.condition && node.condition(run) !== true) {
    step.push('skipped');
    run.state.context[node.ref] = null;
    return followEdges(run, node);
  }
  const handled = node.handler(run);
  return 'then' in handled
    ? handled.then((outcome) => conclude(run, node, step, outcome))
    : conclude(run, node, step, handled);
}

/** Runs from the state's cursors to the end. After a failure the cursors still hold the failed node. */
export async function interpret(run: Run): Promise<RunEnd> {
  const { state, host } = run;
  for (;;) {
    const node = nextNode(run);
    if (!node) return { status: 'Completed' };
    const started = performance.now();
    const step: Step = [node.ref, 0];
    state.trace.push(step);
    try {
      const cursors =
        host.isolate && node.hasEffects ? host.isolate(async () => perform(run, node, step)) : perform(run, node, step);
      state.cursors = Array.isArray(cursors) ? cursors : await cursors;
    } catch (thrown) {
      const error = toHeadraceError(thrown);
      step.splice(2, 2, 'failed', error.message);
      return { status: 'Failed', error, node: node.ref };
    } finally {
      step[1] = Math.round((performance.now() - started) * 100) / 100;
    }
  }
}
