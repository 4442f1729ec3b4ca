import { HeadraceError } from '@app/engine';
import type { FastifyRequest, onRequestHookHandler } from 'fastify';
import type { AdminToken } from './admin-token.js';

const OPEN_ROUTES = ['/health/live', '/health/ready'];

/** A browser cannot send a bearer token when it opens a page, so these take the token as a Basic password too. */
const isPage = ({ method, routeOptions: { url = '' } }: FastifyRequest): boolean =>
  method === 'GET' && url.startsWith('/docs');

function tokenOf(request: FastifyRequest): string | undefined {
  const [scheme = '', credentials] = request.headers.authorization?.split(/\s+/) ?? [];
  if (credentials === undefined || scheme.toLowerCase() === 'bearer') return credentials;
  if (scheme.toLowerCase() !== 'basic' || !isPage(request)) return undefined;
  return Buffer.from(credentials, 'base64')
    .toString()
    .replace(/^[^:]*:/, '');
}

/** A hook and not a guard, so that it covers every route, and runs before any body is read. */
export function authentication(adminToken: AdminToken): onRequestHookHandler {
  return (request, reply, done) => {
    if (OPEN_ROUTES.includes(request.routeOptions.url ?? '')) return done();
    const token = tokenOf(request);
    const conclude = (matches: boolean) => {
      if (matches) return done();
      reply.header('www-authenticate', isPage(request) ? 'Basic realm="Headrace"' : 'Bearer');
      done(
        new HeadraceError(
          'UNAUTHORIZED',
          token === undefined ? 'Send the header Authorization: Bearer <token>' : 'The token is not valid',
        ),
      );
    };
    const matches = token !== undefined && adminToken.matches(token);
    if (typeof matches === 'boolean') conclude(matches);
    else matches.then(conclude, done);
  };
}
