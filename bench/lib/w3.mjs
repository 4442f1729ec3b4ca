// Measures one expression engine, in a process of its own: node w3.mjs <module> [export]
import { pathToFileURL } from 'node:url';
import { eventFor } from './data.mjs';
import { js } from '../contenders/expressions.mjs';

const [file, name = 'default'] = process.argv.slice(2);
const compiled = await (await import(pathToFileURL(file)))[name]();
const reference = js();

const contexts = Array.from({ length: 1024 }, (_, i) => ({
  order: { total: eventFor(i).totalAmount, quantity: (i % 7) + 1, shipping: 4.5 + (i % 3), code: `SO-${i}` },
  customer: { tier: ['basic', 'bronze', 'silver', 'gold'][i % 4], discount: (i % 4) * 0.05, active: i % 5 !== 0 },
}));
const results = new Array(contexts.length); // stored, so that the work cannot be optimised away

const metrics = {};
for (const [kind, expected] of Object.entries(reference)) {
  const evaluate = compiled[kind];
  const wait = evaluate(contexts[0]) instanceof Promise ? 'await' : '';
  // A separate loop per expression keeps its call site monomorphic.
  const pass = new Function(
    'evaluate',
    'contexts',
    'results',
    `return async function ${kind}() {
    for (let i = 0; i < contexts.length; i++) results[i] = ${wait} evaluate(contexts[i]);
  }`,
  )(evaluate, contexts, results);

  for (const ms of [300, 700]) {
    // warm-up, then the measurement
    const start = performance.now();
    let passes = 0;
    for (; performance.now() - start < ms; passes++) await pass();
    metrics[`${kind}PerSec`] = (passes * contexts.length) / ((performance.now() - start) / 1000);
  }
  contexts.forEach((context, i) => {
    const want = expected(context);
    if (results[i] !== want && !(typeof want === 'number' && Math.abs(Number(String(results[i])) - want) < 1e-6)) {
      throw new Error(`${kind}: got ${results[i]}, expected ${want}`);
    }
  });
}
console.log(JSON.stringify(metrics));
