// Times waves, snapshots and `status` on a generated fleet: node bench/rollout.js [CLUSTERS]
// One plain HTTP server stands in for all API servers, so `status` is timed without TLS or latency.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { RenderedFleet } from '../dist/index.js';
import { recordName } from '../dist/record/control.js';
import { CLUSTER_KEY } from '../dist/record/names.js';
import { HEARTBEAT_CONDITION } from '../dist/record/status.js';
import { generateFleet, writeChannels, writeSettings } from './fleet.js';
import { freshPath, here } from './measure.js';

const CLI = here('../dist/bin/main.js');
const size = Number(process.argv[2] ?? 5000);
const folder = freshPath();
const kubeconfig = join(folder, '.kubeconfig');
const waves = ['dev', 'stage', 'prod'].map((tier) => ({ name: tier, selector: { matchLabels: { tier } } }));
let rendered;

// Not synchronous, since the server answers from this process.
async function time(title, ...args) {
  const start = performance.now();
  const { stderr } = await promisify(execFile)(process.execPath, [CLI, ...args], { cwd: folder, maxBuffer: 2 ** 30 });
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  console.log(`${seconds.padStart(6)} s  ${title.padEnd(38)} ${stderr.trim().split('\n').at(-1)}`);
}

function kymaOf(cluster) {
  const modules = rendered.expectation(cluster).modules.map(({ name, version, revision }) => ({
    name,
    version,
    state: 'Ready',
    manifest: { kind: 'ConfigMap', metadata: { name: recordName(name, revision) } },
  }));
  const conditions = [{ type: HEARTBEAT_CONDITION, lastTransitionTime: new Date() }];
  return {
    metadata: { uid: cluster, annotations: { [CLUSTER_KEY]: cluster } },
    status: { state: 'Ready', conditions, modules },
  };
}

function writeKubeconfig(names, port) {
  const clusterOf = (name) => ({ server: `http://127.0.0.1:${port}/${name}`, 'insecure-skip-tls-verify': true });
  const config = {
    clusters: names.map((name) => ({ name, cluster: clusterOf(name) })),
    contexts: names.map((name) => ({ name, context: { cluster: name } })),
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
}

const server = createServer(({ url }, response) =>
  response.end(JSON.stringify({ kind: 'KymaList', metadata: {}, items: [kymaOf(url.split('/')[1])] })),
);
try {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  generateFleet(folder, size);
  await time('first render', 'render');
  await time('no change, no waves', 'render');

  writeSettings(folder, { waves });
  writeChannels(folder, 'mesh', { regular: '1.1.0', fast: '1.1.0' });
  await time('channel bump, first wave', 'render');
  await time('no change, two waves waiting', 'render');

  rendered = new RenderedFleet(join(folder, 'out'));
  writeKubeconfig(rendered.clusters, server.address().port);
  await time('status --save', 'status', '--kubeconfig', kubeconfig, '--save', 'status.json');
  await time('second wave opens', 'render');
  await time('no change, with the snapshot', 'render');
  await time('one cluster, with the snapshot', 'render', '--cluster', rendered.clusters.at(-1));
  await time('status --offline -o html', 'status', '--offline', '-o', 'html');
  console.log(`The snapshot has ${(statSync(join(folder, 'status.json')).size / 1e6).toFixed(1)} MB.`);
} finally {
  server.close();
}
