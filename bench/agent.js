// npm run bench:agent [-- --modules 20 --changes 300 --blockers 10000 --idle 30]. Needs Linux, and the tools of the tests.
import { readFileSync } from 'node:fs';
import { register } from 'node:module';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { BUNDLE_PATH, NODE_FLAGS } from '../dist/image/layout.js';
import { KubeClient } from '../dist/kube/client.js';

register('../test/support/typescript-hooks.js', import.meta.url);
const { startAgent } = await import('../test/agent/support/agent-process.js');
const { setStage } = await import('../test/agent/support/stage.js');
const { cleanUp } = await import('../test/support/cleanup.js');
const { eventually } = await import('../test/support/eventually.js');
const { PROJECT } = await import('../test/support/fleet.js');

const defaults = { modules: '20', changes: '300', blockers: '10000', idle: '30' };
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});
const [modules, changes, blockers, idle] = Object.keys(defaults).map((name) => Number(values[name]));
const KYMAS = { apiVersion: 'operator.kyma-project.io/v1beta2', plural: 'kymas', namespace: 'kyma-system' };
const names = Array.from({ length: modules }, (_, index) => `module-${index}`);
const row = (what, figure) => console.log(`| ${what} | ${figure} |`);

async function setCRState(client, module, state) {
  const cr = { apiVersion: `${module}.example.com/v1`, plural: 'configs', namespace: 'kyma-system', name: 'default' };
  await client.patch(cr, { status: { state } }, { subresource: 'status' });
}

/** From just before a module CR's status is written until a watch on the Kyma CR shows it. */
async function latency(client) {
  const { metadata } = await client.get({ ...KYMAS, name: 'default' });
  const events = client.watch(KYMAS, metadata.resourceVersion);
  const times = [];
  for (let change = 0; change < changes; change++) {
    // The first module is the one that gets removed.
    const module = names[1 + (Math.floor(change / 2) % (modules - 1))];
    const state = change % 2 ? 'Ready' : 'Warning';
    const started = performance.now();
    await setCRState(client, module, state);
    while (
      !(await events.next()).value.object.status.modules.some((one) => one.name === module && one.state === state)
    );
    times.push(performance.now() - started);
  }
  await events.return();
  times.sort((a, b) => a - b);
  const at = (share) => times[Math.ceil(share * times.length) - 1].toFixed(0);
  return `p50 ${at(0.5)} ms, p99 ${at(0.99)} ms`;
}

function memory({ pid }) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const megabytes = (field) => ((new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1] * 1024) / 1e6).toFixed(0);
  return `${megabytes('VmRSS')} MB, peak ${megabytes('VmHWM')} MB`;
}

/** As the API server counts them. Leases and what Kubernetes writes by itself are left out. */
async function writeCount(cluster) {
  const lines = (await cluster.request('GET', '/metrics')).split('\n');
  return lines
    .filter(
      (line) =>
        /^apiserver_request_total.*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line) && !line.includes('"leases"'),
    )
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

try {
  const stage = await setStage();
  const client = new KubeClient({ kubeconfig: stage.cluster.kubeconfig });
  const command = [process.execPath, ...NODE_FLAGS, join(PROJECT, 'dist', BUNDLE_PATH), 'agent'];
  stage.agent = await startAgent(stage.cluster, { command });
  for (const name of names) stage.publish(name).list(name);
  await stage.deliver();
  for (const name of names) await eventually(() => setCRState(client, name, 'Ready'));
  for (const name of names) await stage.until(name, 'Ready');

  console.log(
    `${cpus().length} x ${cpus()[0].model}, Node ${process.version}; ${modules} modules, the image's command\n`,
  );
  row('Measure', 'Result');
  row('---', '---');
  row(`A health change reaches the Kyma CR (${changes} changes)`, await latency(client));
  row('Resident memory', memory(stage.agent));

  const limit = pLimit(16);
  const widgets = { apiVersion: `${names[0]}.example.com/v1`, plural: 'widgets', namespace: 'default' };
  const widget = (index) => ({
    apiVersion: widgets.apiVersion,
    kind: 'Widget',
    metadata: { name: `widget-${index}`, labels: { team: `team-${index % 50}` } },
  });
  await Promise.all(Array.from({ length: blockers }, (_, index) => limit(() => client.create(widgets, widget(index)))));
  await stage.unlist(names[0]).deliver();
  await stage.until(names[0], 'Deleting', new RegExp(`blocked by ${blockers} `));
  row(`The same, while ${blockers} CRs block a removal`, await latency(client));
  row('Resident memory', memory(stage.agent));

  await sleep(2000);
  const before = await writeCount(stage.cluster);
  await sleep(idle * 1000);
  row(`Writes in ${idle} idle seconds, apart from the Lease`, (await writeCount(stage.cluster)) - before);
  client.close();
} finally {
  await cleanUp();
}
