import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onCleanUp } from './cleanup.js';

const handedOut = new Set<number>();

/** A loopback port below the ephemeral range, so that no outgoing connection takes it before its server does. */
export async function freePort(): Promise<number> {
  const port = randomInt(10_000, 32_000);
  if (handedOut.has(port)) return freePort();
  handedOut.add(port);
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(probe.close(), 'close');
  return port;
}

/** Serves HTTP on loopback until the test file ends. Gives the URL, without a trailing slash. */
export async function serveHttp(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onCleanUp(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
