import { Column, Entity, PrimaryColumn } from 'typeorm';
import { DraftRow } from './draft-row.js';

/** Leads from one node to another, if its condition is blank or true. */
@Entity()
export class FlowEdge extends DraftRow {
  @PrimaryColumn('bigint')
  flowId!: string;

  @Column('varchar', { nullable: true, length: 64 })
  label!: string | null;

  @Column('bigint')
  sourceId!: string;

  @Column('bigint')
  targetId!: string;

  @Column('text', { nullable: true })
  condition!: string | null;

  /** `default` or `error`, if it is not an ordinary edge. */
  @Column({ type: 'text', nullable: true })
  on!: string | null;

  /** The order of creation, which is the order in the document's list. */
  @Column({ type: 'bigint', insert: false, update: false })
  ordinal!: string;
}
