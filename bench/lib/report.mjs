const METRICS = {
  w1: ['reqPerSec', 'p50Ms', 'p99Ms', 'rssMb'],
  w2: ['drainPerSec', 'enqueuePerSec', 'p50Ms', 'p99Ms', 'rssMb'],
  w3: ['conditionPerSec', 'arithmeticPerSec', 'textPerSec'],
};

// One table per workload. Beside each peer's figure stands the subject's figure divided by it.
export function formatReport(results, subject) {
  const tables = Object.entries(METRICS).flatMap(([workload, metrics]) => {
    const measured = results.filter((result) => result.workload === workload && !result.error);
    const ours = measured.find(({ contender }) => contender === subject);
    const cell = (result, metric) => {
      const ratio = ours && result !== ours ? ` (${formatRatio(ours[metric] / result[metric])}x)` : '';
      return result[metric].toLocaleString('en-US') + ratio;
    };
    const rows = measured.map((result) => [result.contender, ...metrics.map((metric) => cell(result, metric))]);
    return rows.length ? [align([[workload.toUpperCase(), ...metrics], ...rows])] : [];
  });
  const failures = results.filter(({ error }) => error).map((r) => `FAILED ${r.workload} ${r.contender}: ${r.error}`);
  const legend = `In brackets: ${subject} / peer. Above 1 is better for rates, below 1 for latency and memory.`;
  return [...tables, ...failures, legend].join('\n\n');
}

const formatRatio = (ratio) => ratio.toLocaleString('en-US', { maximumSignificantDigits: 3 });

function align(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell, column) => (column ? cell.padStart(widths[column]) : cell.padEnd(widths[column]));
  return rows.map((row) => row.map(pad).join('   ')).join('\n');
}
