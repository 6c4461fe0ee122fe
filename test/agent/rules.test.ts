import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Queue } from '../../src/agent/controller/queue.js';
import { firstNames } from '../../src/agent/module/blockers.js';
import { Progress } from '../../src/agent/module/context.js';
import { crHealth } from '../../src/agent/module/cr-health.js';
import { chainTest } from '../../src/agent/module/ownership.js';
import { checkRollout } from '../../src/agent/module/rollout.js';
import { firstDifference } from '../../src/agent/module/settings.js';
import { isModulesClaim } from '../../src/agent/module/volumes.js';
import { workloadHealth } from '../../src/agent/module/workload-health.js';
import { statusOf } from '../../src/agent/status/kyma-status.js';
import { Metrics } from '../../src/agent/status/metrics.js';
import { kindLookup } from '../../src/manifest/kinds.js';
import { digestOf } from '../../src/record/digest.js';
import { mergePatch } from '../../src/record/merge-patch.js';
import { describeBlockers, isStale, readKymaStatus } from '../../src/record/status.js';
import { alertRules } from '../../src/render/base/monitoring.js';
import { grantOf } from '../../src/render/control/grant.js';
import { describeRevision } from '../../src/render/control/record.js';
import { deployment } from '../support/fleet.js';

const SEED = { seed: 7, numRuns: 300 };
const recordOf = (module, input = {}) => ({
  revision: '1.0.0-0123456789ab',
  ...describeRevision({
    module,
    version: '1.0.0',
    component: module,
    template: { name: module },
    objects: [deployment(module, 'image')],
    extraCRs: [],
    associatedResources: [],
    kinds: kindLookup([]),
    ...input,
  }),
});

test.each([
  ['Deployment', {}, { observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2 }, 'Processing'],
  ['Deployment', {}, { replicas: 3, updatedReplicas: 2, availableReplicas: 3 }, 'Processing'],
  ['Deployment', {}, { replicas: 2, updatedReplicas: 2, availableReplicas: 1 }, 'Processing'],
  ['Deployment', {}, { conditions: [{ type: 'ReplicaFailure', status: 'True' }] }, 'Error'],
  ['Deployment', { replicas: 0 }, {}, 'Ready'],
  [
    'StatefulSet',
    {},
    { readyReplicas: 2, updatedReplicas: 1, currentRevision: 'a', updateRevision: 'b' },
    'Processing',
  ],
  [
    'StatefulSet',
    { updateStrategy: { rollingUpdate: { partition: 1 } } },
    { readyReplicas: 2, updatedReplicas: 1, updateRevision: 'b' },
    'Ready',
  ],
  ['StatefulSet', { updateStrategy: { type: 'OnDelete' } }, { readyReplicas: 2, updateRevision: 'b' }, 'Ready'],
  ['StatefulSet', {}, { readyReplicas: 1 }, 'Processing'],
  ['DaemonSet', {}, { desiredNumberScheduled: 3, updatedNumberScheduled: 2, numberAvailable: 3 }, 'Processing'],
  ['DaemonSet', {}, { desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 3 }, 'Ready'],
])('a %s with spec %j and status %j is %s', (kind, spec, status, state) => {
  const workload = {
    metadata: { generation: 2 },
    spec: { replicas: 2, ...spec },
    status: { observedGeneration: 2, ...status },
  };
  expect(workloadHealth(kind, workload).state).toBe(state);
});

test('a StatefulSet whose pods do not come up is an Error after ten minutes', async () => {
  const record = recordOf('db', { objects: [{ ...deployment('db', 'image'), kind: 'StatefulSet' }] });
  const live = { metadata: { annotations: { 'kyma-gitops/digest': '' } }, status: { observedGeneration: 1 } };
  const context = { cache: { one: (_, view) => view.project(live) }, progress: new Progress(''), wakeAt: () => {} };
  expect((await checkRollout(context, record)).state).toBe('Processing');
  context.progress.unreadySince.set('apps/StatefulSet/kyma-system/db', Date.now() - 600_001);
  expect(await checkRollout(context, record)).toEqual({
    state: 'Error',
    message: expect.stringContaining('0 of 1 pods ready after 10 minutes'),
  });
});

test('a module CR maps its state as lifecycle-manager did', () => {
  const stateOf = (status, checks?) => crHealth({ metadata: { generation: 2 }, status }, checks)?.state;
  expect(
    [{}, { state: 'Odd' }, { state: 'Error' }, { state: 'Ready', observedGeneration: 1 }].map((status) =>
      stateOf(status),
    ),
  ).toEqual([undefined, 'Warning', 'Error', 'Processing']);
  const checks = [
    { jsonPath: 'status.a', value: 'true', mappedState: 'Ready' },
    { jsonPath: 'status.b', value: '1', mappedState: 'Ready' },
    { jsonPath: 'status.c', value: 'bad', mappedState: 'Error' },
  ];
  expect([{ a: true }, { a: true, b: 2 }, { a: true, c: 'bad' }].map((status) => stateOf(status, checks))).toEqual([
    'Ready',
    'Processing',
    'Error',
  ]);
});

describe('a volume claim', () => {
  const statefulSet = {
    ...deployment('db', 'image'),
    kind: 'StatefulSet',
    spec: { volumeClaimTemplates: [{ metadata: { name: 'data' } }] },
  };
  const own = recordOf('docker-registry', { objects: [statefulSet] });
  const verdict = (claim, record = own) =>
    isModulesClaim(
      { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace: 'kyma-system', name: 'plain', ...claim },
      [record],
      [recordOf('nats')],
    );

  test.each([
    [{ name: 'data-db-0' }, 'yes', 'yes'],
    [{ name: 'dockerregistry' }, 'yes', 'yes'],
    [{ name: 'data-db-backup' }, 'no', 'maybe'],
    [{ name: 'my-docker-registry-copy' }, 'maybe', 'maybe'],
    [{ namespace: 'its-own' }, 'maybe', 'maybe'],
    [{ labels: { 'app.kubernetes.io/name': 'nats' } }, 'no', 'no'],
    [{ name: 'dockerregistry', labels: { 'kyma-project.io/module': 'other' } }, 'no', 'no'],
  ])('%j: %s, and %s where the operator may delete claims', (claim, usually, withRights) => {
    expect([verdict(claim), verdict(claim, { ...own, deletesClaims: true })]).toEqual([usually, withRights]);
  });
});

test('an owner chain exempts only if every owner leads to a root, and a cycle never does', () => {
  const object = (uid, ...owners) => ({ uid, owners: owners.map((uid) => ({ uid })) });
  const objects = [
    object('a', 'root'),
    object('b', 'a'),
    object('c', 'a', 'user'),
    object('d', 'e'),
    object('e', 'd'),
    object('f'),
  ];
  expect(objects.filter(chainTest(objects, ({ uid }) => uid === 'root')).map(({ uid }) => uid)).toEqual(['a', 'b']);
});

test('settings differ no longer once they are merged', () => {
  const tree = fc.letrec((tie) => ({
    node: fc.dictionary(
      fc.constantFrom('a', 'b', 'constructor'),
      fc.oneof({ maxDepth: 3 }, fc.constantFrom(null, 0, '', 'x', [1], [{ a: 1 }]), tie('node')),
    ),
  })).node;
  fc.assert(
    fc.property(tree, tree, (live, patch) => firstDifference(patch, mergePatch(live, patch)) === undefined),
    SEED,
  );
  expect(firstDifference({ spec: { list: [{ a: 1 }] } }, { spec: { list: [{ a: 2 }] } })).toBe('spec.list.0.a');
});

test('blockers are named in one order whatever their arrival, and read back from the status', () => {
  const names = fc.uniqueArray(fc.stringMatching(/^[a-z]([a-z.-]{0,5}[a-z])?$/), {
    minLength: 1,
    maxLength: 30,
    size: 'max',
  });
  const property = fc.property(names, (list) => {
    const blockers = { count: list.length, named: firstNames(list.map((name) => ({ kind: 'Widget', name }))) };
    expect(blockers.named).toEqual(
      list
        .toSorted()
        .slice(0, 10)
        .map((name) => `Widget ${name}`),
    );
    const modules = [{ name: 'm', state: 'Deleting', message: `${describeBlockers(blockers)} Delete them.` }];
    expect(readKymaStatus({ metadata: {}, status: { modules } }).modules[0].blockers).toEqual(blockers);
  });
  fc.assert(property, SEED);
});

test.each([
  ['window', 'Ready', 'Ready', true],
  ['wave', 'Processing', 'Processing', false],
  ['downgrade', 'Ready', 'Warning', true],
  ['downgrade', 'Warning', 'Warning', false],
  ['gate', 'Error', 'Error', false],
])('hold %s on a module that is %s shows as %s', (hold, health, state, ready) => {
  const revision = 'v1.0.0-RC.1+b-0123456789ab';
  const expected = { name: 'm', intent: 'install', revision, hold, message: 'Held.' };
  const expectation = { format: 1, specDigest: digestOf({ modules: [] }), modules: [expected] };
  const kyma = { metadata: { annotations: { 'kyma-gitops/expect': JSON.stringify(expectation) } }, spec: {} };
  const observed = { ...recordOf('m'), version: 'v1.0.0-RC.1+b', revision };
  const status = statusOf(
    { kyma, expectation, overlaps: [], modules: [{ name: 'm', state: health, expected, observed }] },
    '2027-01-01T00:00:00Z',
  );
  const report = readKymaStatus({ ...kyma, status });
  expect(report).toMatchObject({
    current: true,
    state,
    modules: [{ state, ready, revision, message: expect.stringContaining('Held.') }],
  });
  expect(status.modules[0].maintenance).toBe(hold === 'window');
  expect(['00:15:00', '00:15:01'].map((time) => isStale(report, new Date(`2027-01-01T${time}Z`)))).toEqual([
    false,
    true,
  ]);
});

test('a status of any shape can be read, and without a heartbeat it is stale', () => {
  const part = fc.jsonValue({ maxDepth: 2 });
  const module = fc.record({ name: part, state: part, version: part, message: part, manifest: part });
  const status = fc.oneof(part, fc.record({ conditions: part, lastOperation: part, modules: fc.array(module) }));
  fc.assert(
    fc.property(status, part, (status, text) =>
      isStale(
        readKymaStatus({ metadata: { annotations: { 'kyma-gitops/expect': JSON.stringify(text) } }, status }),
        new Date(),
      ),
    ),
    SEED,
  );
});

describe('a grant', () => {
  test('is refused for a wildcard kind', () => {
    expect(() => recordOf('m', { associatedResources: [{ group: '*', kind: 'Widget' }] })).toThrow(
      'rights on other kinds',
    );
  });

  test('needs no namespace that a cluster may lack, and reads a Secret that is a module CR by name only', () => {
    const grant = grantOf(
      recordOf('m', {
        defaultCR: { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'config', namespace: 'team' } },
      }),
    );
    expect(grant.map(({ metadata }) => metadata.namespace)).toEqual([undefined, 'kyma-system', 'kyma-system']);
    const reads = grant[0].rules.filter(
      ({ resources, verbs }) => resources.includes('secrets') && verbs.includes('get'),
    );
    expect(reads.map(({ resourceNames }) => resourceNames)).toEqual([['config']]);
  });
});

test('the queue folds the triggers of one run into one more, and retries a failure by itself', async () => {
  const [queue, stopping] = [new Queue(), new AbortController()];
  const steps = [() => (queue.trigger(), queue.trigger(), false), () => true, () => (stopping.abort(), false)];
  await queue.run(async () => ({ failed: steps.shift()(), after: 3_600_000 }), stopping.signal);
  expect(steps).toEqual([]);
});

test('the docs list every metric and alert, and the alerts use no other metric', () => {
  const page = readFileSync(new URL('../../docs/reference/metrics.md', import.meta.url), 'utf8');
  const names = new Metrics().registry.getMetricsAsArray().map(({ name }) => name);
  expect(page.match(/(?<=^\| `)[a-z_]+/gm).sort()).toEqual(names.sort());
  for (const { alert, expr } of alertRules().spec.groups[0].rules) {
    expect(page).toContain(`\`${alert}\``);
    expect(names).toContain(/(?:kyma|lifecycle)_\w+/.exec(expr)[0]);
  }
});
