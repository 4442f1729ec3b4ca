import { Column, Entity } from 'typeorm';
import { DraftRow } from './draft-row.js';

/** A named group of a flow's nodes. */
@Entity()
export class FlowStage extends DraftRow {
  @Column('bigint')
  flowId!: string;

  @Column('varchar', { length: 64 })
  name!: string;

  @Column('varchar', { nullable: true, length: 64 })
  description!: string | null;
}
