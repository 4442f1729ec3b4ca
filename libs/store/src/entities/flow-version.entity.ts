import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A published flow. It never changes, and outlives its draft. */
@Entity()
export class FlowVersion {
  @PrimaryColumn('bigint')
  id!: string;

  @Column('bigint')
  flowId!: string;

  @Column('integer')
  number!: number;

  @Column('text')
  name!: string;

  /** What runs: the document with its defaults and ids filled in. */
  @Column('json')
  document!: unknown;

  /** The document as its author wrote it. */
  @Column('json')
  source!: unknown;

  @Column('timestamptz')
  createdTime!: Date;
}
