import type { Environment } from '@app/runtime';
import type { Defer } from './until-signal.js';

/** Exports spans over OTLP if OpenTelemetry's standard variables name an endpoint, and gives whether it does. */
export async function startTraceExport(serviceName: string, environment: Environment, defer: Defer): Promise<boolean> {
  if (!environment.OTEL_EXPORTER_OTLP_ENDPOINT && !environment.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return false;
  const [
    { BatchSpanProcessor, NodeTracerProvider },
    { OTLPTraceExporter },
    { detectResources, envDetector, resourceFromAttributes },
  ] = await Promise.all([
    import('@opentelemetry/sdk-trace-node'),
    import('@opentelemetry/exporter-trace-otlp-http'),
    import('@opentelemetry/resources'),
  ]);
  const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ 'service.name': serviceName }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  provider.register();
  // A collector that is away must not fail the shutdown.
  defer(() => provider.shutdown().catch(() => undefined));
  return true;
}
