import { ConfigurableModuleBuilder, type ExecutionContext } from '@nestjs/common';
import { getDataSourceToken } from '@nestjs/typeorm';
import type { HeadraceOptions } from './options.js';
import type { ActingUser } from './types.js';

export interface HeadraceModuleOptions extends HeadraceOptions {
  /** Gives each request's acting user. It is called after the guards have run. */
  actor?: (context: ExecutionContext) => ActingUser | undefined;
}

interface Extras {
  /** The name of the TypeORM DataSource, if it is not the default one. */
  dataSource?: string;
}

export const DATA_SOURCE = Symbol('The DataSource that Headrace hooks');

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<HeadraceModuleOptions>()
  .setClassMethodName('forRoot')
  .setExtras<Extras>({ dataSource: undefined }, (definition, { dataSource }) => ({
    ...definition,
    providers: [...(definition.providers ?? []), { provide: DATA_SOURCE, useExisting: getDataSourceToken(dataSource) }],
  }))
  .build();
