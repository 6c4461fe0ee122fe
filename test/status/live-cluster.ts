import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readYaml } from '../../src/yaml/read.js';
import { KYMAS } from '../agent/support/agent-process.js';
import { tempDir } from '../support/cleanup.js';
import { eventually } from '../support/eventually.js';

/** Each context has a server and a user, which default to the real cluster and its admin. */
export function kubeconfigWith(cluster, contexts) {
  const file = join(tempDir(), 'kubeconfig');
  const entries = Object.entries(contexts);
  const clusterAt = (server) =>
    server
      ? { server, 'insecure-skip-tls-verify': true }
      : { server: cluster.url, 'certificate-authority': cluster.caFile };
  const config = {
    contexts: entries.map(([name]) => ({ name, context: { cluster: name, user: name } })),
    clusters: entries.map(([name, { server }]) => ({ name, cluster: clusterAt(server) })),
    users: entries.map(([name, { user = { token: cluster.token } }]) => ({ name, user })),
  };
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }));
  return file;
}

/** Makes the API server that one of the fleet's clusters, as far as `status` can tell. */
export async function applyKyma(cluster, fleet, name) {
  const files = fleet.files();
  const text = files[`base/${fleet.rendered.expectation(name).base}/base.yaml`];
  const base = readYaml({ file: 'base.yaml', text }).map(({ value }) => value);
  await cluster.apply(base.filter(({ kind }) => ['Namespace', 'CustomResourceDefinition'].includes(kind)));
  await eventually(() => cluster.apply(files[`clusters/${name}/state/kyma.yaml`]));
}

export const writeStatus = (cluster, status) => cluster.request('PATCH', `${KYMAS}/default/status`, { status });
