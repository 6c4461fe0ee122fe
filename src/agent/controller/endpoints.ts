import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Registry } from 'prom-client';
import { fail, messageOf } from '../../problem/problem.js';

export interface ListenAddress {
  /** By default every interface. */
  host?: string;
  port: number;
}

interface Probes {
  '/healthz': () => boolean;
  '/readyz': () => boolean;
}

export async function serveEndpoints(address: ListenAddress, registry: Registry, probes: Probes): Promise<Server> {
  const server = createServer(({ url = '' }, response) => {
    const [path] = url.split('?');
    const answer = (status: number, text: string, type = 'text/plain'): void =>
      void response.writeHead(status, { 'content-type': type }).end(text);
    if (path === '/metrics') void registry.metrics().then((text) => answer(200, text, registry.contentType));
    else if (path !== '/healthz' && path !== '/readyz') answer(404, 'Try /healthz, /readyz or /metrics.\n');
    else if (probes[path]()) answer(200, 'ok\n');
    else answer(503, 'not ok\n');
  });
  await once(server.listen(address), 'listening').catch((error) =>
    fail('cannot-listen', `Cannot serve probes and metrics: ${messageOf(error)}. Give --listen another address.`),
  );
  return server;
}
