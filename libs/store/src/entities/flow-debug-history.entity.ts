import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The event and each node's input and output, for a run that failed or ran in `debugMode`. */
@Entity()
export class FlowDebugHistory {
  /** The run's id. */
  @PrimaryColumn('bigint')
  id!: string;

  @Column('bigint')
  flowId!: string;

  @Column('text')
  flowType!: string;

  @Column('text')
  flowStatus!: string;

  @Column('bigint')
  mainFlowId!: string;

  @Column('bigint', { nullable: true })
  parentFlowId!: string | null;

  @Column('json')
  eventMessage!: unknown;

  @Column('json')
  nodeTrace!: unknown;

  @Column('timestamptz')
  startTime!: Date;

  @Column('timestamptz')
  endTime!: Date;
}
