import { join } from 'node:path';
import { startCluster } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { startGitServer } from '../support/git-server.js';
import { runGuide } from '../support/guide.js';
import { ReleasingFleet, SATURDAY_NIGHTS } from './fleets.js';
import { clusterRole, clusterRoleBinding, crd, object, operator, scaler } from './objects.js';

function fleetWith(settings = {}) {
  const fleet = new ReleasingFleet(settings).write('.gitignore', 'out\n');
  return Object.assign(fleet, { out: join(fleet.source, 'out') });
}

test('Review a channel bump', async () => {
  const { url } = await (await startGitServer()).createRepository('fleet');
  const fleet = fleetWith({ output: { url }, maintenancePolicy: 'policy.json' }).write('policy.json', SATURDAY_NIGHTS);
  const objects = (version, verbs) => [
    clusterRole('keda', { apiGroups: [''], resources: ['secrets'], verbs }),
    clusterRoleBinding('keda'),
    operator(version),
  ];
  fleet.release('keda', '1.2.0', objects('1.2.0', ['get']));
  fleet.module('keda', '1.12.1', { objects: objects('1.12.1', ['get', 'list']), requiresDowntime: true });
  fleet.cluster('dev', ['keda'], { skipMaintenanceWindows: true }).cluster('prod', ['keda']);
  await fleet.cluster('shop', [{ name: 'keda', version: '1.2.0' }]).deliver({ push: true });
  await runGuide('docs/guides/review-a-channel-bump.md', { cwd: fleet.remove('out').source });
  expect(fleet.read('../plan.md')).toContain('### keda 1.2.0 → 1.12.1');
});

test('Back out a bad release', async () => {
  const cluster = await startCluster();
  const fleet = fleetWith()
    .release('keda', '1.0.0', [crd(['v1*'])])
    .module('keda', '2.0.0', { objects: [crd(['v1', 'v2*'])] });
  await fleet.cluster('dev', ['keda']).deliver();
  const old = fleet.rendered.manifests('dev');
  await cluster.apply([object('v1', 'Namespace', 'kyma-system', {}, ''), ...old]);
  await fleet.channels('keda', { regular: '2.0.0' }).deliver();
  await cluster.apply(fleet.rendered.manifests('dev'));
  await eventually(() => cluster.apply([{ ...scaler({ size: 3 }), apiVersion: 'example.com/v2' }]));
  await expect(cluster.apply(old)).rejects.toThrow('storedVersions');

  const env = { KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: join(fleet.root, 'cache') };
  await runGuide('docs/guides/back-out-a-release.md', { cwd: fleet.source, env });
  await cluster.apply(fleet.rendered.manifests('dev'));
  await eventually(async () => {
    const { spec } = await cluster.request('GET', '/apis/example.com/v1/namespaces/kyma-system/scalers/default');
    expect(spec).toEqual({ size: 3 });
  });
});

test('Grant exceptions', async () => {
  const fleet = fleetWith().release('keda', '1.0.0', undefined, { data: scaler({}) });
  for (const [name, tier] of Object.entries({ dev: 'dev', prod: 'prod', shop: 'prod' }))
    fleet.cluster(name, ['keda'], { labels: { tier } });
  await fleet.deliver();
  await runGuide('docs/guides/grant-exceptions.md', { cwd: fleet.source });
  expect(fleet.entry('dev', 'keda').moduleCR).toEqual({ settings: { spec: { logLevel: 'debug' } } });
  expect(fleet.entry('shop', 'keda').chosenBy).toBe('pin');
});
