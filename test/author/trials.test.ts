import { scaffoldModule } from '../../src/author/scaffold.js';
import { verifyModules } from '../../src/author/verify/verify.js';
import { writeTemplate } from '../../src/author/write-template.js';
import { startOperator } from '../agent/support/operator.js';
import { sampleModule } from '../agent/support/sample-module.js';
import { startWorkloads } from '../agent/support/workloads.js';
import { tempDir } from '../support/cleanup.js';
import { startCluster } from '../support/cluster.js';
import { cli, configMap, deployment, TestFleet } from '../support/fleet.js';
import { moduleConfig, resultOf } from './support.js';

const IMAGE = 'registry.example.com/app:1.0.0';
const NO_REGISTRY = ['signatures', 'vulnerabilities'];

let cluster, context, workloads;
beforeAll(async () => {
  cluster = await startCluster({ controllers: true });
  context = (await cluster.kubectl(['config', 'current-context'])).trim();
  workloads = startWorkloads(cluster);
});

const names = async (kinds) => (await cluster.kubectl(['get', kinds, '--all-namespaces', '--output=name'])).split('\n');

/** Releases each manifest as the next version, and verifies the last against the one before. */
async function submit(name, manifests, { skip = [], defaultCR = undefined, ...options } = {}) {
  // With this the renderer lets the quota's upgrade through, as far as the API server.
  const selector = { matchLabels: { tier: 'dev' } };
  const fleet = new TestFleet({
    accept: [{ module: 'quota', version: '2.0.0', risks: ['immutable-field'], selector }],
  });
  for (const [index, objects] of manifests.entries()) {
    const cr = defaultCR ? [{ defaultCR: 'cr.yaml' }, { 'cr.yaml': defaultCR }] : [];
    await writeTemplate(moduleConfig(name, `${index + 1}.0.0`, objects, ...cr), {
      to: fleet.commit().source,
      channels: ['fast'],
    });
  }
  const { kubeconfig } = cluster;
  return verifyModules({
    source: fleet.source,
    base: 'main',
    kubeconfig,
    context,
    skip: [...NO_REGISTRY, ...skip],
    ...options,
  });
}

describe('the cluster is left alone', () => {
  afterEach(async () => expect(await names('namespaces')).not.toContain('namespace/kyma-gitops'));

  test('where it is only the current context', async () => {
    const to = tempDir();
    await scaffoldModule('empty', { to });
    const { code, stdout } = await cli(['module', 'verify', to], { env: { KUBECONFIG: cluster.kubeconfig } });
    expect([code, stdout]).toEqual([1, expect.stringContaining('No cluster is named')]);
  });

  test('where the context is misspelt', async () => {
    const verification = await submit('plain', [configMap('plain')], { context: `${context}x` });
    expect(resultOf(verification, 'install')).toMatch(/^not run: The kubeconfig has no context/);
  });

  test("where it already has one of the module's objects", async () => {
    const theirs = { ...configMap('theirs', { owner: 'them' }), metadata: { name: 'theirs', namespace: 'default' } };
    await cluster.apply([theirs]);
    const verification = await submit('clash', [{ ...theirs, data: { owner: 'us' } }]);
    expect(resultOf(verification, 'install')).toMatch(/^not run: .* already has ConfigMap default\/theirs/);
    expect((await cluster.get('configmap', 'theirs', '-n', 'default')).data).toEqual({ owner: 'them' });
  });
});

test('an empty scaffold passes every check as it stands', async () => {
  const to = tempDir();
  await scaffoldModule('empty', { to });
  const { code, stdout } = await cli([
    'module',
    'verify',
    to,
    '--context',
    context,
    '--kubeconfig',
    cluster.kubeconfig,
  ]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('The gate passed. Checks: 7 passed.')]);
  expect(await names('crds')).toEqual([
    'customresourcedefinition.apiextensions.k8s.io/kymas.operator.kyma-project.io',
    '',
  ]);
});

test("an operator's module installs and upgrades, with its default CR", async () => {
  const kinds = [{ apiVersion: 'sample.example.com/v1', plural: 'configs' }];
  startOperator(cluster, kinds, { deployment: 'sample' });
  const [first, second] = ['1.0.0', '2.0.0'].map((version) => sampleModule('sample', version));
  const verification = await submit('sample', [first.objects, second.objects], { defaultCR: first.data });
  expect(resultOf(verification, 'install')).toBe('passed: ');
  expect(resultOf(verification, 'upgrade')).toBe('passed: It upgrades from 1.0.0.');
  expect(verification.passed).toBe(true);
});

describe('an upgrade fails, although each version installs', () => {
  const quota = (scope) => ({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'quota', namespace: 'default' },
    spec: { hard: { pods: '100' }, scopes: [scope] },
  });
  const selecting = (app) => ({ ...deployment(app, IMAGE), metadata: { name: 'moved', namespace: 'kyma-system' } });

  test.each([
    ['where the renderer holds it', 'moved', [selecting('old'), selecting('new')], /selector/],
    ['where the API server refuses it', 'quota', ['Terminating', 'NotTerminating'].map(quota), /cannot be applied/],
  ])('%s', async (_, name, manifests, reason) => {
    const verification = await submit(name, manifests);
    expect(resultOf(verification, 'install')).toBe('passed: ');
    expect(resultOf(verification, 'upgrade')).toMatch(/^failed: From 1.0.0: /);
    expect(resultOf(verification, 'upgrade')).toMatch(reason);
    expect(verification.passed).toBe(false);
    expect(await names('deployments,resourcequotas')).toEqual(['']);
  });
});

test('a module that does not become Ready fails with what the agent says, and is removed', async () => {
  workloads.stalled.add('stuck');
  const verification = await submit('stuck', [deployment('stuck', IMAGE)], { timeout: 2 });
  expect(resultOf(verification, 'install')).toMatch(/^failed: After 2 seconds: stuck is \w+: [^\n]+$/);
  expect(await names('deployments')).toEqual(['']);
});

test('an invalid object fails at once, and leaves the upgrade from it not run', async () => {
  const invalid = { ...deployment('typo', IMAGE), spek: {} };
  const verification = await submit('typo', [invalid, deployment('typo', IMAGE)], { skip: ['install'] });
  expect(resultOf(verification, 'upgrade')).toMatch(
    /^not run: 1.0.0, .* does not install.\nDeployment \S+ cannot be applied: .*spek/,
  );
});

test("a module's volume claim is gone before the next trial, and others' stay", async () => {
  const claim = (name) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name, namespace: 'default' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } },
  });
  await cluster.apply([claim('theirs')]);
  const verification = await submit('stateful', [claim('data'), [claim('data'), configMap('added')]]);
  expect(resultOf(verification, 'upgrade')).toBe('passed: It upgrades from 1.0.0.');
  expect(await names('persistentvolumeclaims')).toEqual(['persistentvolumeclaim/theirs', '']);
});

test.each([
  [
    "a fleet's Kyma, even under the trial's own name",
    {
      apiVersion: 'operator.kyma-project.io/v1beta2',
      kind: 'Kyma',
      metadata: { name: 'theirs', namespace: 'default', annotations: { 'kyma-gitops/cluster': 'module-verify' } },
      spec: { channel: 'regular' },
    },
  ],
  ['an agent', { ...deployment('agent', IMAGE), metadata: { name: 'kyma-gitops-agent', namespace: 'kyma-gitops' } }],
])('a cluster that has served as a throwaway is refused once it has %s', async (_, sign) => {
  expect((await submit('first', [configMap('first')])).passed).toBe(true);
  await cluster.apply([sign]);
  const before = await cluster.get('kyma', 'default', '-n', 'kyma-system');
  const verification = await submit('second', [configMap('second')]);
  const after = await cluster.get('kyma', 'default', '-n', 'kyma-system');
  await cluster.kubectl(['delete', '--filename=-'], JSON.stringify(sign));
  expect(resultOf(verification, 'install')).toMatch(`is in use: it has ${sign.kind} ${sign.metadata.namespace}/`);
  expect([verification.passed, after]).toEqual([false, before]);
});
