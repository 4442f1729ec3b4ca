import { isWrite, type Statement } from '../query/statement.js';
import { LOCK_HOLDING_TIMEOUT_MS } from '../run/call-out.js';
import { outwards, type Vertex } from './graph.js';

export interface CallSurroundings {
  /** Each node's own statements. */
  statements: ReadonlyMap<Vertex, readonly Statement[]>;
  isLoop: (vertex: Vertex) => boolean;
  /** The flow runs inside the transaction of a write. */
  onWrites: boolean;
  rollbackOnFail: boolean;
}

/** A loop reads its page before its children run. */
const precedes = (first: Vertex, second: Vertex): boolean =>
  [...outwards(second)].some(
    ({ parent, ancestors }) => parent === first || [...outwards(first)].some((outer) => ancestors.has(outer)),
  );

/** Warns of what a call to the outside does to the transaction around it. */
export function warnAboutCall(call: Vertex, { statements, isLoop, onWrites, rollbackOnFail }: CallSurroundings): void {
  const accesses = [...statements].flatMap(([vertex, own]) => own.map((statement) => ({ vertex, statement })));
  const writes = accesses.filter(({ statement }) => isWrite(statement));
  const sharesLoop = (vertex: Vertex) =>
    [...outwards(vertex)].some((outer) => isLoop(outer) && [...outwards(call)].includes(outer));
  // A read of a model that the flow writes takes a lock.
  const lockedRead = accesses.find(
    ({ vertex, statement }) =>
      !isWrite(statement) &&
      precedes(vertex, call) &&
      writes.some((write) => write.statement.model === statement.model && precedes(call, write.vertex)),
  );
  // A write in a parallel branch, or in an earlier turn of a loop, can come before the call too.
  const mayHaveWritten = writes.some(({ vertex }) => !precedes(call, vertex) || sharesLoop(vertex));

  if (onWrites || (rollbackOnFail && (mayHaveWritten || lockedRead))) {
    call.diagnostics.warn(
      'CALL_HOLDS_LOCKS',
      `This call is made while a transaction holds locks, so it times out after ${LOCK_HOLDING_TIMEOUT_MS} ms unless it has timeoutMs`,
      onWrites ? 'Make the flow async.' : 'Call before writing, or set rollbackOnFail to false.',
    );
  } else if (lockedRead) {
    call.diagnostics.warn(
      'CALL_RELEASES_LOCKS',
      `The ${lockedRead.statement.model.name} rows that "${lockedRead.vertex.ref}" reads can change during this call, before the flow writes them`,
      'Read them after the call, write with {{ @field }}, or set rollbackOnFail to true.',
    );
  }
}
