import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { install } from './install.mjs';
import { cache, withContender } from './process.mjs';
import { percentile, w1, w2 } from './workloads.mjs';

const { values: args } = parseArgs({
  options: {
    workloads: { type: 'string', default: 'w1,w2,w3' },
    only: { type: 'string' },
    all: { type: 'boolean' },
    'install-only': { type: 'boolean' },
    add: { type: 'string', multiple: true, default: [] },
    rounds: { type: 'string', default: '3' },
    seconds: { type: 'string', default: '10' },
    warmup: { type: 'string', default: '5' },
    events: { type: 'string', default: '10000' },
  },
});
const usage = (message) => {
  console.error(message);
  process.exit(2);
};
const options = {};
for (const key of ['rounds', 'seconds', 'warmup', 'events']) {
  options[key] = Number(args[key]);
  if (!Number.isInteger(options[key]) || options[key] < 1) usage(`--${key} must be a positive integer`);
}
if (options.events < 100 || options.events > 200_000) usage('--events must be between 100 and 200000');

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const all = [join(cache, 'contenders.json'), ...args.add].flatMap((file) =>
  [readJson(file)].flat().map((contender) => ({ ...contender, cwd: resolve(dirname(file), contender.cwd ?? '.') })),
);
const names = args.only?.split(',') ?? all.filter(({ optIn }) => args.all || !optIn).map(({ name }) => name);
for (const name of names) if (!all.some((contender) => contender.name === name)) usage(`unknown contender: ${name}`);

const measure = {
  w1: (contender) => withContender(contender, 'w1', (target) => w1(target, contender, options)),
  w2: (contender) => withContender(contender, 'w2', (target) => w2(target, contender, options)),
  w3: ({ w3, cwd }) =>
    JSON.parse(
      execFileSync(process.execPath, [join(cache, 'lib', 'w3.mjs'), ...w3.split('#')], { cwd, timeout: 120_000 }),
    ),
};
const workloads = args.workloads.split(',');
for (const workload of workloads) if (!Object.hasOwn(measure, workload)) usage(`unknown workload: ${workload}`);
const entries = workloads.flatMap((workload) =>
  all
    .filter((contender) => contender[workload] && names.includes(contender.name))
    .map((contender) => ({ workload, contender, rounds: [] })),
);
if (!entries.length) usage('none of these contenders takes part in these workloads');
if (args['install-only']) {
  for (const { contender } of entries) if (contender.install) install(contender.cwd);
  process.exit(0);
}
if (!process.env.DATABASE_URL && entries.some(({ workload }) => workload !== 'w3')) usage('set DATABASE_URL');

async function attempt(entry, action) {
  if (entry.error) return;
  try {
    await action();
  } catch (error) {
    if (error.interrupted) process.exit(130);
    entry.error = error.message;
    console.error(`FAILED ${entry.workload} ${entry.contender.name}: ${error.message}`);
  }
}
const mapValues = (object, f) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));
const tidy = (n) => (n >= 100 ? Math.round(n) : Number(n.toPrecision(3)));

for (const entry of entries) {
  if (entry.contender.install) await attempt(entry, () => install(entry.contender.cwd));
}
for (let round = 1; round <= options.rounds; round++) {
  for (const entry of entries) {
    await attempt(entry, async () => {
      const metrics = mapValues(await measure[entry.workload](entry.contender), tidy);
      entry.rounds.push(metrics);
      console.error(`round ${round} ${entry.workload} ${entry.contender.name} ${JSON.stringify(metrics)}`);
    });
  }
}

for (const { workload, contender, rounds, error } of entries) {
  const { name, history, guarantee } = contender;
  const version = contender.package
    ? readJson(join(contender.cwd, 'package.json')).dependencies[contender.package]
    : contender.version;
  const result = error
    ? { error }
    : mapValues(rounds[0], (_, key) =>
        percentile(
          rounds.map((metrics) => metrics[key]),
          0.5,
        ),
      );
  const machine = { node: process.version, arch: process.arch, cores: availableParallelism() };
  console.log(
    JSON.stringify({ workload, contender: name, version, ...result, history, guarantee, rounds, ...machine }),
  );
}
process.exit(entries.some(({ error }) => error) ? 1 : 0);
