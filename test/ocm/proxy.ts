import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { onCleanUp, tempDir } from '../support/cleanup.js';
import { serveHttp } from '../support/ports.js';
import { run } from '../support/process.js';

const forwardTo = (host, headers) => (incoming, outgoing) => {
  const options = { method: incoming.method, headers: { ...incoming.headers, ...headers } };
  const onward = request(`http://${host}${incoming.url}`, options, (response) =>
    response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
  );
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
};

/** The registry behind TLS, with a certificate that only `ca` vouches for. */
export async function withTls(host) {
  const [key, ca] = ['key', 'ca'].map((name) => join(tempDir(), name));
  const names = ['-subj', '/CN=registry', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await run('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', ca, ...names]);
  const forward = forwardTo(host, { 'x-forwarded-proto': 'https' });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(ca) }, forward).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onCleanUp(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, ca };
}

/** The registry, with each request held back for a while. */
export async function withLatency(host, milliseconds) {
  const forward = forwardTo(host, {});
  const url = await serveHttp((incoming, outgoing) => setTimeout(forward, milliseconds, incoming, outgoing));
  return new URL(url).host;
}

/** Makes a registry that lists referrers under tags look like one that lists them only through the API. */
export async function withReferrersApi(host, lostDigests = []) {
  const forward = forwardTo(host, {});
  const url = await serveHttp((incoming, outgoing) => {
    if (incoming.url.includes('/tags/list')) return outgoing.end('{"tags": []}');
    if (lostDigests.some((digest) => incoming.url.endsWith(digest))) return outgoing.writeHead(404).end();
    incoming.url = incoming.url.replace('/referrers/sha256:', '/manifests/sha256-');
    forward(incoming, outgoing);
  });
  return new URL(url).host;
}
