import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../support/cleanup.js';
import { startCluster } from '../support/cluster.js';
import { cli, TestFleet } from '../support/fleet.js';
import { freePort, serveHttp } from '../support/ports.js';
import { kymaStatus } from './kyma-status.js';
import { applyKyma, kubeconfigWith, writeStatus } from './live-cluster.js';

const at = (clock) => `2027-01-05T${clock}:00Z`;

let cluster;
let fleet;
let kubeconfig;

const statusAt = (clock, ...args) =>
  fleet.cli('status', '--out', fleet.out, '--kubeconfig', kubeconfig, '--now', at(clock), ...args);
const clustersAt = async (clock, ...args) => JSON.parse((await statusAt(clock, '-o', 'json', ...args)).stdout).clusters;
const cells = (table) => table.split('\n').map((line) => line.split(/ {3,}/));
const savedClusters = () => JSON.parse(fleet.read('status/site.json')).clusters;

function report(clock, changedAt, module = {}) {
  const modules = [{ name: 'keda', revision: fleet.entry('dev', 'keda').revision, ...module }];
  const status = kymaStatus(modules, { heartbeat: at(clock), changedAt: at(changedAt) });
  return writeStatus(cluster, status);
}

beforeAll(async () => {
  cluster = await startCluster();
});

beforeEach(async () => {
  const waves = [{ name: 'canary', selector: { matchLabels: { tier: 'dev' } }, soak: '30m' }];
  fleet = new TestFleet({ waves }).module('keda', '1.0.0').module('keda', '1.1.0');
  fleet.cluster('dev', ['keda'], { labels: { tier: 'dev' } }).cluster('prod', ['keda']);
  await fleet.channels('keda', { regular: '1.0.0' }).deliver();
  await fleet.channels('keda', { regular: '1.1.0' }).deliver();
  kubeconfig = kubeconfigWith(cluster, { 'eks/dev': {}, prod: { server: `https://127.0.0.1:${await freePort()}` } });
});

describe('before the cluster is bootstrapped', () => {
  test('it has no agent', async () => {
    const [, stranger] = await clustersAt('10:00', '--context', 'eks/dev');
    expect(stranger).toMatchObject({
      name: 'eks/dev',
      contact: 'no-agent',
      message: expect.stringContaining('bootstrap'),
    });
  });

  test('it is not saved', async () => {
    await statusAt('10:00', '--save', 'status/site.json');
    expect(savedClusters()).toMatchObject([{ name: 'prod', contact: 'unreachable' }]);
  });
});

describe('with its Kyma CR', () => {
  beforeEach(async () => {
    await applyKyma(cluster, fleet, 'dev');
    await report('09:58', '09:50');
  });

  test('the table has wanted, rendered, applied and healthy', async () => {
    const { code, stdout, stderr } = await statusAt('10:00');
    expect(cells(stdout)).toEqual([
      ['CLUSTER', 'MODULE', 'WANTED', 'RENDERED', 'APPLIED', 'HEALTHY', 'STATUS', 'MESSAGE'],
      ['dev', 'keda', '1.1.0', '1.1.0', '1.1.0', 'yes', 'ready'],
      ['prod', '-', '-', '-', '-', '-', 'unreachable', expect.stringContaining('ECONNREFUSED')],
      ['prod', 'keda', '1.1.0', '1.0.0', '-', '-', 'unreachable', expect.stringContaining('wave canary')],
      [''],
    ]);
    expect(stderr).toContain('2 clusters: 1 unreachable, 1 ready.');
    expect(code).toBe(0);
  });

  test('--check fails unless the selected clusters are fine', async () => {
    expect((await statusAt('10:00', '--check')).code).toBe(1);
    const { code, stdout } = await statusAt('10:00', '--check', '-l', 'tier=dev');
    expect([code, cells(stdout).length]).toEqual([0, 3]);
  });

  test('a dead agent is stale, whatever it last said', async () => {
    const [dev] = await clustersAt('10:14');
    expect(dev).toMatchObject({ contact: 'stale', modules: [{ state: 'Ready', healthy: false }] });
  });

  test('saved snapshots prove the soak, and open the next wave', async () => {
    const renderedAt = async (clock) => {
      await statusAt(clock, '--save', 'status/site.json');
      await fleet.deliver({ now: new Date(at(clock)) });
      return fleet.entry('prod', 'keda').version;
    };
    expect(await renderedAt('10:00')).toBe('1.0.0');
    // Something else in the cluster has changed since, which must not restart the soak.
    await report('10:20', '10:19');
    expect(await renderedAt('10:21')).toBe('1.1.0');
    expect(fleet.read('status/site.json')).not.toContain(cluster.token);
  });

  test('a failure restarts the soak', async () => {
    await statusAt('10:00', '--save', 'status/site.json');
    await report('10:05', '10:05', { state: 'Error', message: 'Cannot pull https://ci:secret@example.com/keda.' });
    const { stdout } = await statusAt('10:06', '--save', 'status/site.json');
    expect(cells(stdout)[1].slice(5)).toEqual(['no', 'failing', 'Cannot pull https://***@example.com/keda.']);
    await report('10:20', '10:10');
    expect((await clustersAt('10:21'))[0].modules).toMatchObject([{ healthy: true, healthySince: at('10:10') }]);
  });

  test('a saved snapshot names the cluster of a context that has gone silent, and keeps what was not asked', async () => {
    await statusAt('10:00', '--save', 'status/site.json');
    kubeconfig = kubeconfigWith(cluster, { 'eks/dev': { user: { token: 'expired' } } });
    await statusAt('10:05', '--save', 'status/site.json');
    expect(savedClusters()).toMatchObject([
      { name: 'dev', contact: 'unreachable', observedAt: at('10:05'), message: expect.stringContaining('Log in') },
      { name: 'prod', observedAt: at('10:00') },
    ]);
  });

  test('--offline shows the snapshots, and an old one as stale', async () => {
    await statusAt('10:00', '--save', 'status/site.json');
    kubeconfig = '/no/such/file';
    expect((await clustersAt('11:00', '--offline'))[0].contact).toBe('live');
    expect((await clustersAt('11:01', '--offline'))[0]).toMatchObject({ contact: 'stale', observedAt: at('10:00') });
  });

  test('a server or a login that hangs holds up no other cluster', async () => {
    // The plugin lives for as long as the command does.
    const args = ['-e', 'setInterval(() => process.stderr.write("."), 500)'];
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args };
    kubeconfig = kubeconfigWith(cluster, {
      hung: { server: await serveHttp(() => {}) },
      login: { user: { exec } },
      'eks/dev': {},
    });
    const late = { contact: 'unreachable', message: expect.stringContaining('5 s') };
    expect(await clustersAt('10:00', '--timeout', '5')).toMatchObject([
      { name: 'dev', contact: 'live' },
      { name: 'hung', ...late },
      { name: 'login', ...late },
      { name: 'prod', contact: 'unknown' },
    ]);
  });

  test('a site without a checkout can take a snapshot', async () => {
    const cwd = tempDir();
    const { code } = await cli(['status', '--kubeconfig', kubeconfig, '--now', at('10:00'), '--save', 's.json'], {
      cwd,
    });
    const { revision } = fleet.entry('dev', 'keda');
    expect(JSON.parse(readFileSync(join(cwd, 's.json'), 'utf8')).clusters[0].modules).toEqual([
      { name: 'keda', applied: revision, state: 'Ready', healthy: true, healthySince: at('09:50') },
    ]);
    expect(code).toBe(0);
  });

  test('broken settings are an error, but hide no cluster', async () => {
    fleet.settings({ wavs: [] });
    const { code, stdout, stderr } = await statusAt('10:00');
    expect(cells(stdout)[1]).toEqual(['dev', 'keda', '-', '1.1.0', '1.1.0', 'yes', 'ready']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('Did you mean "waves"')]);
  });
});

test.each([
  [['--context', 'prd'], 1, 'Did you mean "prod"'],
  [['--cluster', 'dve'], 1, 'Did you mean "dev"'],
  [['--timeout', '0'], 2, 'from 1 to 3600'],
  [['--save', 'kyma-gitops.yaml'], 2, 'ends in .json'],
  [['--save', 'policy.json'], 1, 'no snapshot, so it is not overwritten'],
])('%j is refused', async (args, code, message) => {
  fleet.write('policy.json', '{"rules": []}');
  expect(await statusAt('10:00', ...args)).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
  expect(fleet.read('policy.json')).toBe('{"rules": []}');
});
