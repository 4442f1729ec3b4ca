import { CreateDateColumn, PrimaryColumn, UpdateDateColumn } from 'typeorm';

/** A row of a flow's draft. Drafts are edited freely; only published versions run. */
export abstract class DraftRow {
  @PrimaryColumn('bigint')
  id!: string;

  @CreateDateColumn({ type: 'timestamptz', insert: false, update: false })
  createdTime!: Date;

  @UpdateDateColumn({ type: 'timestamptz', insert: false, update: false })
  updatedTime!: Date;
}
