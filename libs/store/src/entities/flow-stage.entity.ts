import { Column, Entity, PrimaryColumn } from 'typeorm';
import { DraftRow } from './draft-row.js';

/** A stage that TransferStage can move a run to. Its id is local to the flow. */
@Entity()
export class FlowStage extends DraftRow {
  @PrimaryColumn('bigint')
  flowId!: string;

  @Column('varchar', { length: 64 })
  name!: string;

  @Column('varchar', { nullable: true, length: 64 })
  description!: string | null;

  @Column({ type: 'bigint', insert: false, update: false })
  ordinal!: string;
}
