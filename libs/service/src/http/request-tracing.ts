import { TracedWork, traceIn, writers } from '@app/runtime';
import { SpanKind } from '@opentelemetry/api';
import type { preHandlerHookHandler } from 'fastify';

/** Gives a request that can cause runs a span, if it brings a trace or spans are exported. Others cost nothing. */
export function requestTracing(tracesAll: boolean): preHandlerHookHandler {
  return ({ method, headers, routeOptions }, reply, done) => {
    const parent = traceIn(headers);
    if (method === 'GET' || (!parent && !tracesAll)) return done();
    const attributes = { 'http.request.method': method, 'http.route': routeOptions.url };
    const span = new TracedWork(`${method} ${routeOptions.url ?? ''}`, parent, { kind: SpanKind.SERVER, attributes });
    reply.raw.once('close', () => span.end(reply.statusCode >= 500 ? String(reply.statusCode) : undefined));
    span.within(() => writers.run({ causes: [], trace: span.carrier }, done));
  };
}
