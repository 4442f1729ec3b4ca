import { append, HeadraceError, type Problem } from '@app/engine';

export type LineProblem = Pick<Problem, 'message' | 'field' | 'flow' | 'node'>;

export interface ImportReport {
  /** The rows in the file. */
  rows: number;
  /** The rows that were stored, or in a dry run would have been. */
  imported: number;
  committed: boolean;
  rejected: { line: number; message: string; problems: LineProblem[] }[];
}

/** What is wrong with a file's rows, by line. */
export class Rejections {
  private readonly byLine = new Map<number, LineProblem[]>();

  get size(): number {
    return this.byLine.size;
  }

  has(line: number): boolean {
    return this.byLine.has(line);
  }

  add(line: number, { message, field, flow, node }: LineProblem): void {
    append(this.byLine, line, { message, field, flow, node });
  }

  list(): ImportReport['rejected'] {
    return [...this.byLine]
      .sort(([a], [b]) => a - b)
      .map(([line, problems]) => ({ line, message: problems.map(({ message }) => message).join('; '), problems }));
  }
}

/** Nothing was stored, because of the rows in `report.rejected`. */
export class ImportRejectedError extends HeadraceError {
  constructor(
    readonly report: ImportReport,
    reason = `${report.rejected.length} of ${report.rows} rows are rejected`,
  ) {
    const [first] = report.rejected;
    super('IMPORT_REJECTED', `${reason}, so nothing is imported. Line ${first?.line}: ${first?.message}`);
  }
}
