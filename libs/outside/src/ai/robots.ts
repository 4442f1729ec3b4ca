import { CallError, objectSchema, strictObject, type Sql } from '@app/engine';
import { stringifyJson, fromJs } from '@app/expression';
import { z } from 'zod';
import { httpUrlSchema, nameSchema } from '../credentials/credential.js';

const OWN_OPTIONS = ['model', 'messages', 'tools', 'response_format', 'stream', 'n'];

export const robotSchema = strictObject({
  description: z.string().max(256).optional(),
  baseUrl: httpUrlSchema.describe('What comes before /chat/completions, such as https://api.openai.com/v1'),
  model: z.string().min(1).max(256),
  credential: nameSchema.optional(),
  systemPrompt: z.string().max(100_000).optional(),
  options: objectSchema
    .refine((options) => !OWN_OPTIONS.some((name) => name in options), `Cannot set ${OWN_OPTIONS.join(', ')}`)
    .default({})
    .describe('More fields of each request, such as temperature'),
  structuredOutput: z
    .enum(['json_schema', 'json_object', 'prompt'])
    .default('json_schema')
    .describe('The response_format that the endpoint knows. With prompt, none is sent'),
  memoryTurns: z.int().min(1).max(1000).default(20).describe("How many of a conversation's last turns are sent"),
});

export type RobotInput = z.output<typeof robotSchema>;

/** A model at an endpoint, under a name, so that flows need no change when either does. */
export type Robot = RobotInput & { name: string };

type Row = [name: string, settings: string];

const robotOf = ([name, settings]: Row): Robot => ({ name, ...(JSON.parse(settings) as RobotInput) });

export async function listRobots(sql: Sql): Promise<Robot[]> {
  return (await sql.query<Row>('SELECT name, settings FROM headrace.robot ORDER BY name')).map(robotOf);
}

export async function readRobot(sql: Sql, name: string): Promise<Robot> {
  const [row] = await sql.query<Row>('SELECT name, settings FROM headrace.robot WHERE name = $1', [name]);
  if (!row) throw new CallError(`There is no robot "${name}"`, { permanent: true });
  return robotOf(row);
}

export async function putRobot(sql: Sql, name: string, robot: RobotInput): Promise<void> {
  await sql.query(
    `INSERT INTO headrace.robot (name, credential, settings) VALUES ($1, $2, $3)
     ON CONFLICT (name) DO UPDATE SET credential = $2, settings = $3`,
    [name, robot.credential ?? null, stringifyJson(fromJs(robot))],
  );
}

/** With its conversations. */
export async function deleteRobot(sql: Sql, name: string): Promise<void> {
  await sql.query('DELETE FROM headrace.robot WHERE name = $1', [name]);
}
