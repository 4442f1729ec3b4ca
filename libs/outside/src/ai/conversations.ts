import type { Sql } from '@app/engine';

export const LONGEST_CONVERSATION_ID = 256;
const PRUNED_AT_ONCE = 10_000;

export type Turn = { question: string; answer: string };

/** The last `limit` turns, the oldest first. */
export async function readTurns(sql: Sql, robot: string, conversation: string, limit: number): Promise<Turn[]> {
  const rows = await sql.query<[string, string]>(
    'SELECT question, answer FROM headrace.conversation_turn WHERE robot = $1 AND conversation = $2 ORDER BY id DESC LIMIT $3',
    [robot, conversation, limit],
  );
  return rows
    .reverse()
    .map(([question, answer]) => ({ question: JSON.parse(question) as string, answer: JSON.parse(answer) as string }));
}

export async function addTurn(sql: Sql, robot: string, conversation: string, turn: Turn): Promise<void> {
  await sql.query(
    'INSERT INTO headrace.conversation_turn (robot, conversation, question, answer) VALUES ($1, $2, $3, $4)',
    [robot, conversation, JSON.stringify(turn.question), JSON.stringify(turn.answer)],
  );
}

export async function deleteConversation(sql: Sql, robot: string, conversation: string): Promise<void> {
  await sql.query('DELETE FROM headrace.conversation_turn WHERE robot = $1 AND conversation = $2', [
    robot,
    conversation,
  ]);
}

/** Gives whether there may be more to prune. */
export async function pruneConversations(sql: Sql, days: number): Promise<boolean> {
  const pruned = await sql.query(
    `DELETE FROM headrace.conversation_turn WHERE id IN (
       SELECT id FROM headrace.conversation_turn WHERE created_time < now() - make_interval(days => $1) LIMIT $2
     ) RETURNING id`,
    [days, PRUNED_AT_ONCE],
  );
  return pruned.length === PRUNED_AT_ONCE;
}
