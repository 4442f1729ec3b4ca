#!/usr/bin/env node
import { createRequire } from 'node:module';
import type { ServiceKind } from '@app/service';
import { Command } from 'commander';

const { version } = createRequire(import.meta.url)('headrace/package.json') as { version: string };

const SETTINGS_HELP = `
Settings come from the environment:
  DATABASE_URL     the application's PostgreSQL; without it, "serve" starts an embedded one
  HEADRACE_MODELS  the tables that flows may touch, as in Order=orders,Customer=crm.customer
  HEADRACE_TOKEN   the admin bearer token; without it, one is generated and shown once
  PULSAR_URL       an Apache Pulsar broker; without it, PostgreSQL is the broker
  HOST, PORT       where to listen; 127.0.0.1 and 8080
docs/reference.md lists the rest.`;

const program = new Command('headrace')
  .description('Record-triggered flows for PostgreSQL applications')
  .version(version)
  .showHelpAfterError('Run "headrace --help" for the commands.')
  .addHelpText('afterAll', SETTINGS_HELP);

// Services are imported on demand, so that --help does not wait for Nest and TypeORM to load.
function serviceCommand(name: string, description: string, load: () => Promise<ServiceKind>): void {
  program
    .command(name)
    .description(description)
    .action(async () => {
      const { runUntilSignal, startService } = await import('@app/service');
      await runUntilSignal(async (defer) => startService(await load(), process.env, defer));
    });
}

serviceCommand(
  'serve',
  'run the trigger service and a runner in one process',
  async () => (await import('./index.js')).combinedService,
);
serviceCommand(
  'trigger',
  'run the HTTP API, and turn outside writes, ticks and messages into events',
  async () => (await import('@app/trigger')).triggerService,
);
serviceCommand('runner', 'run async flows and tasks', async () => (await import('@app/flow-runner')).runnerService);

await program.parseAsync();
