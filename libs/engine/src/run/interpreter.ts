import type { CompiledNode } from '../compile/compiled-flow.js';
import { RejectionError } from '../errors.js';
import type { Floor } from './floor.js';
import { canCatch, NodeFailure } from './node-failure.js';
import type { Cursors, Run, RunEnd } from './run.js';
import { stepThrough, type Next } from './step.js';

/** How a block of nodes ended, short of a failure. */
export type BlockEnd = 'done' | 'break' | 'complete';

/** The earliest due node in the graph's order, so that a join runs once, after every branch that was taken. */
function earliest({ flow }: Run, cursors: readonly string[]): CompiledNode | undefined {
  let next: CompiledNode | undefined;
  for (const cursor of cursors) {
    const node = flow.nodes.get(cursor)!;
    if (!next || node.rank < next.rank) next = node;
  }
  return next;
}

function moveOn(block: Cursors, { ref }: CompiledNode, next: Next): BlockEnd {
  const cursors = block.cursors.filter((cursor) => cursor !== ref);
  if (typeof next !== 'string') for (const target of next) if (!cursors.includes(target)) cursors.push(target);
  block.cursors = cursors;
  return typeof next === 'string' ? next : 'done';
}

async function runInTurn(run: Run, block: Cursors): Promise<BlockEnd> {
  for (let node = earliest(run, block.cursors); node; node = earliest(run, block.cursors)) {
    const next = stepThrough(run, node);
    const end = moveOn(block, node, typeof next === 'object' && 'then' in next ? await next : next);
    if (end !== 'done') return end;
  }
  return 'done';
}

/** Starts each node that no other due node leads to. After a failure or an end, the calls under way finish and nothing new starts. */
async function runSideBySide(run: Run, block: Cursors, floor: Floor): Promise<BlockEnd> {
  const running = new Map<string, Promise<void>>();
  const failures: NodeFailure[] = [];
  let end: BlockEnd = 'done';
  const goesOn = () => end === 'done' && failures.length === 0;
  const isReady = (ref: string) =>
    !running.has(ref) && !block.cursors.some((other) => run.flow.nodes.get(ref)!.follows(other));
  const pass = async (node: CompiledNode) => {
    try {
      const ended = goesOn() ? moveOn(block, node, await stepThrough(run, node)) : 'done';
      if (end !== 'complete' && ended !== 'done') end = ended;
    } catch (failure) {
      failures.push(failure as NodeFailure);
    }
    running.delete(node.ref);
  };

  for (;;) {
    const node = goesOn() ? earliest(run, block.cursors.filter(isReady)) : undefined;
    if (!node && running.size === 0) break;
    if (!node) {
      const branches = [...running.values()];
      await floor.away(() => Promise.race(branches));
    } else if (node.mayWait && block.cursors.length > 1)
      running.set(
        node.ref,
        floor.branch(() => pass(node)),
      );
    else await pass(node);
  }
  if (failures[0]) throw failures.find((failure) => !canCatch(run, failure)) ?? failures[0];
  return end;
}

/** Runs a block from its cursors. Throws a NodeFailure, and the cursors then still hold the failed node. */
export function runBlock(run: Run, block: Cursors): Promise<BlockEnd> {
  const { floor } = run.strand;
  return floor ? runSideBySide(run, block, floor) : runInTurn(run, block);
}

/** An error after a failed validation is most likely its consequence, so the problems are what is reported. */
function endOf(run: Run, failure?: NodeFailure): RunEnd {
  const { problems } = run.state;
  if (problems?.length && (!failure || canCatch(run, failure))) {
    const more =
      failure?.error instanceof RejectionError
        ? failure.error.problems
        : failure?.error.code === 'FLOW_EXCEPTION'
          ? [{ message: failure.message, node: failure.node }]
          : [];
    return { status: 'Failed', error: new RejectionError([...problems, ...more]), node: problems[0]!.node };
  }
  return failure ? { status: 'Failed', error: failure.error, node: failure.node } : { status: 'Completed' };
}

/** Runs a flow from its state to its end. */
export function interpret(run: Run): Promise<RunEnd> {
  return runBlock(run, run.state).then(
    () => endOf(run),
    (failure: NodeFailure) => endOf(run, failure),
  );
}
