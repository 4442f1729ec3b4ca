import { HeadraceError, parseOptions } from '@app/engine';
import { z } from 'zod';

const whole = (min: number, max: number) => z.coerce.number().int().min(min).max(max);
const flag = z.union([z.boolean(), z.stringbool()], 'Expected true or false');
const list = z.union([
  z.array(z.string()),
  z.string().transform((text) => text.split(',').flatMap((item) => item.trim() || [])),
]);

export const settingTypes = { whole, flag, list };

export const runtimeSettingsSchema = z.object({
  env: z.enum(['production', 'staging', 'development']).default('production'),
  flowsEnabled: flag.default(true),
  sensitiveFields: list.default([]),
  refuseOutsideWrites: list.default([]),
  poolSize: whole(4, 1000).default(16),
  concurrency: whole(1, 500).default(4),
  taskConcurrency: whole(1, 10_000).default(10),
  maxAttempts: whole(1, 1000).default(10),
  retryDelayMs: whole(1, 3_600_000).default(1000),
  historyDays: whole(1, 36_500).default(30),
});

export type RuntimeSettings = z.output<typeof runtimeSettingsSchema>;

export type Environment = Readonly<Record<string, string | undefined>>;

const CONVENTIONAL_VARIABLES: Record<string, string> = { databaseUrl: 'DATABASE_URL', host: 'HOST', port: 'PORT' };

/** `maxAttempts` is `HEADRACE_MAX_ATTEMPTS`. */
const variableOf = (setting: string): string =>
  CONVENTIONAL_VARIABLES[setting] ?? `HEADRACE_${setting.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** An option wins over its environment variable. A blank variable counts as unset. */
export function readSettings<Schema extends z.ZodObject>(
  schema: Schema,
  environment: Environment,
  options: object = {},
): z.output<Schema> {
  const given = options as Record<string, unknown>;
  const names = Object.keys(schema.shape);
  const input = Object.fromEntries(
    names.map((name) => [name, given[name] ?? (environment[variableOf(name)]?.trim() || undefined)]),
  );
  const result = schema.safeParse(input, parseOptions);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path: [name], message }) => {
    const setting = String(name);
    return `${given[setting] === undefined ? variableOf(setting) : setting}: ${message}`;
  });
  throw new HeadraceError('BAD_SETTING', faults.join('\n'));
}
