import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { tempDir } from '../../support/cleanup.js';
import type { Cluster } from '../../support/cluster.js';
import { serveHttp } from '../../support/ports.js';

export interface Call {
  method: string;
  url: string;
  body: string;
  watch: boolean;
}

/** Stands between a client and the real API server, to record calls and to inject faults. */
export async function startProxy(cluster: Cluster, kubeconfig: string) {
  const ca = readFileSync(cluster.caFile);
  const watches = new Set();
  const proxy = {
    calls: [] as Call[],
    /** May give a status to answer with, or `silence` to keep the call open with no data. */
    before: (_call: Call): unknown => undefined,
    /** Runs once the API server has acted, and before the client hears of it. */
    after: (_call: Call): unknown => undefined,
    kubeconfig: join(tempDir(), 'kubeconfig'),
    /** Ends every open watch, as the API server does when a resource version has expired. */
    expireWatches() {
      const expired = { type: 'ERROR', object: { kind: 'Status', code: 410, message: 'too old resource version' } };
      for (const response of watches) response.end(`${JSON.stringify(expired)}\n`);
    },
    reset() {
      proxy.before = proxy.after = () => undefined;
    },
  };
  const url = await serveHttp(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const call = { method, url, body: body.toString(), watch: url.includes('watch=true') };
    proxy.calls.push(call);
    const fault = await proxy.before(call);
    if (call.watch) watches.add(response.on('close', () => watches.delete(response)).on('error', () => {}));
    if (fault === 'silence') return response.flushHeaders();
    if (typeof fault === 'number')
      return response.writeHead(fault, { 'retry-after': 1 }).end('{"message":"an injected fault"}');
    const upstream = request(cluster.url + url, { method, headers, ca }, async (answer) => {
      answer.on('error', () => response.destroy());
      await proxy.after(call);
      if (!response.headersSent) answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    upstream.on('error', () => response.destroy()).end(body);
    response.on('close', () => (call.watch || !response.writableFinished) && upstream.destroy());
  });
  const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  config.clusters[0].cluster = { server: url, 'insecure-skip-tls-verify': true };
  writeFileSync(proxy.kubeconfig, JSON.stringify(config));
  return proxy;
}
