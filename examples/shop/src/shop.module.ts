import { Module, StandardSchemaValidationPipe, type DynamicModule } from '@nestjs/common';
import { APP_PIPE } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import { HeadraceModule } from 'headrace';
import { Audit, Customer, Order } from './entities.js';
import { OrdersController } from './orders.controller.js';
import { Shop1798761600000 } from './shop.migration.js';

const entities = [Customer, Order, Audit];

@Module({
  imports: [TypeOrmModule.forFeature([Order])],
  controllers: [OrdersController],
  providers: [{ provide: APP_PIPE, useValue: new StandardSchemaValidationPipe() }],
})
export class ShopModule {
  static on(url: string): DynamicModule {
    return {
      module: ShopModule,
      imports: [
        TypeOrmModule.forRoot({
          type: 'postgres',
          url,
          entities,
          migrations: [Shop1798761600000],
          migrationsTableName: 'shop_migrations',
          migrationsRun: true,
          retryAttempts: 0,
        }),
        // The Headrace service beside the shop runs the async flows. Without one, leave `runner` out.
        HeadraceModule.forRoot({ entities, runner: false }),
      ],
    };
  }
}
