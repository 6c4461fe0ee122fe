import { formatInstant, MINUTE } from '../../src/schema/time.js';
import { startCluster } from '../support/cluster.js';
import { TestFleet } from '../support/fleet.js';
import { runGuide } from '../support/guide.js';
import { freePort } from '../support/ports.js';
import { kymaStatus } from './kyma-status.js';
import { applyKyma, kubeconfigWith, writeStatus } from './live-cluster.js';

const WAVES = { waves: [{ name: 'canary', selector: { matchLabels: { tier: 'dev' } } }] };
const inMinutes = (minutes) => formatInstant(Date.now() + minutes * MINUTE);

let cluster;
let env;

beforeAll(async () => {
  cluster = await startCluster();
  env = { KUBECONFIG: kubeconfigWith(cluster, { dev: {}, prod: { server: `https://127.0.0.1:${await freePort()}` } }) };
});

/** Two clusters with keda 1.0.0, rendered into the source's own `out`. */
async function rendered(settings = {}) {
  const fleet = new TestFleet(settings).write('.gitignore', 'out\n');
  fleet.out = `${fleet.source}/out`;
  fleet.module('keda', '1.0.0').module('keda', '1.0.1').module('keda', '1.1.0', { requiresDowntime: true });
  for (const tier of ['dev', 'prod']) fleet.cluster(tier, ['keda'], { labels: { tier } });
  await fleet.channels('keda', { regular: '1.0.0' }).deliver();
  return fleet;
}

async function devReports(fleet, module = {}) {
  const { revision } = fleet.entry('dev', 'keda');
  const times = { heartbeat: inMinutes(0), changedAt: inMinutes(-61) };
  await applyKyma(cluster, fleet, 'dev');
  await writeStatus(cluster, kymaStatus([{ name: 'keda', revision, ...module }], times));
}

test('Roll out in waves', async () => {
  const fleet = await rendered();
  await runGuide('docs/guides/waves.md', { cwd: fleet.source, env, before: { '--save': () => devReports(fleet) } });
  expect(fleet.entry('prod', 'keda').version).toBe('1.1.0');
});

test('Honour windows and freezes', async () => {
  const fleet = (await rendered()).channels('keda', { regular: '1.1.0' });
  await runGuide('docs/guides/windows-and-freezes.md', { cwd: fleet.source });
  expect(fleet.entry('prod', 'keda').version).toBe('1.1.0');
});

test('Patch a CVE tonight', async () => {
  const fleet = await rendered({ ...WAVES, freezes: [{ reason: 'Sale' }] });
  await runGuide('docs/guides/patch-a-cve.md', {
    cwd: fleet.source,
    replace: { '2027-01-06T06:00:00Z': inMinutes(60) },
  });
  expect(fleet.entry('prod', 'keda').version).toBe('1.0.1');
});

test('Answer a page', async () => {
  const fleet = await rendered(WAVES);
  await fleet.channels('keda', { regular: '1.1.0' }).deliver();
  await devReports(fleet, { state: 'Error', message: 'Deployment kyma-system/keda is not available.' });
  await runGuide('docs/guides/answer-a-page.md', { cwd: fleet.source, env });
  expect(fleet.read('fleet.html')).toContain('is not available');
});
