import { HeadraceError } from '@app/engine';
import { errorEnvelope } from '@app/runtime';
import {
  HttpException,
  Inject,
  Injectable,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { catchError, type Observable } from 'rxjs';
import { Headrace } from './headrace.js';
import { MODULE_OPTIONS_TOKEN, type HeadraceModuleOptions } from './module-definition.js';

/** Sets the acting user, and turns a veto into an HttpException, which the application's own filters know how to answer. */
@Injectable()
export class HeadraceInterceptor implements NestInterceptor {
  constructor(
    private readonly headrace: Headrace,
    @Inject(MODULE_OPTIONS_TOKEN) private readonly options: HeadraceModuleOptions,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const actor = this.options.actor?.(context);
    const handled = actor ? this.headrace.runAs(actor, () => next.handle()) : next.handle();
    if (context.getType() !== 'http') return handled;
    return handled.pipe(
      catchError((error: unknown) => {
        // An internal error is left to Nest, which logs it and tells the client nothing.
        if (!(error instanceof HeadraceError) || error.statusCode === 500) throw error;
        const exception = new HttpException(errorEnvelope(error), error.statusCode, { cause: error });
        exception.message = error.message;
        throw exception;
      }),
    );
  }
}
