import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The outbox: a run or task that is still to do, or that has finally failed. Finished events are deleted. */
@Entity()
export class FlowEvent {
  /** Also the id of its run. */
  @PrimaryColumn('bigint')
  id!: string;

  /** `flow:` and a flow id, or `task:` and a handler code. */
  @Column('text')
  queue!: string;

  /** Orders the events of one row. */
  @Column('bigint')
  position!: string;

  @Column('text')
  status!: 'Pending' | 'Failed';

  @Column('bigint')
  flowId!: string;

  @Column('bigint')
  versionId!: string;

  @Column('bigint', { nullable: true })
  nodeId!: string | null;

  @Column('bigint', { nullable: true })
  triggerId!: string | null;

  @Column('text', { nullable: true })
  triggerType!: string | null;

  @Column('text', { nullable: true })
  sourceModel!: string | null;

  @Column('text', { nullable: true })
  rowId!: string | null;

  /** Events of one flow with the same one run in order: a row, a schedule or a message key. */
  @Column({ type: 'text', nullable: true })
  orderKey!: string | null;

  /** A hash of the `concurrencyKey`, or of what else the flow is debounced by. */
  @Column({ type: 'text', nullable: true })
  groupKey!: string | null;

  @Column('text', { select: false })
  payload!: string;

  /** Names the runner's hold on an event that it works on outside a transaction. */
  @Column({ type: 'bigint', nullable: true })
  lease!: string | null;

  @Column('integer')
  attempts!: number;

  @Column('text', { nullable: true })
  lastError!: string | null;

  @Column('timestamptz')
  dueTime!: Date;

  @Column('timestamptz')
  createdTime!: Date;
}
