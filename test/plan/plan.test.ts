import fc from 'fast-check';
import { IMPORTED_VERSIONS } from '../../src/model/imported-versions.js';
import { diffFields } from '../../src/plan/field-diff.js';
import { planMarkdown, planText } from '../../src/plan/index.js';
import { newRights } from '../../src/plan/rights.js';
import { canonicalJson } from '../../src/record/digest.js';
import { configMap, filesIn } from '../support/fleet.js';
import { installed, ReleasingFleet, SATURDAY, SATURDAY_NIGHTS, TUESDAY } from './fleets.js';
import {
  changed,
  clusterRole,
  clusterRoleBinding,
  crd,
  named,
  object,
  operator,
  ROLES,
  scaler,
  secret,
} from './objects.js';

const summaryOf = (plan) => planText(plan).split('\n===')[0];

describe('a channel bump', () => {
  let fleet;
  beforeAll(async () => {
    const mirrors = [{ from: 'registry.example.com', to: 'mirror.example.com', selector: named('now-0') }];
    fleet = new ReleasingFleet({ maintenancePolicy: 'policy.json', mirrors }).write('policy.json', SATURDAY_NIGHTS);
    const rules = (...verbs) => [
      clusterRole('keda', { apiGroups: [''], resources: ['secrets'], verbs }),
      clusterRoleBinding('keda'),
    ];
    fleet.release('keda', '1.2.0', [
      crd(),
      ...rules('get'),
      configMap('old'),
      configMap('tuning', { a: '1' }),
      operator('1.2.0'),
    ]);
    for (let index = 0; index < 6; index++) fleet.cluster(`now-${index}`, ['keda'], { skipMaintenanceWindows: true });
    for (const name of ['waits-0', 'waits-1']) fleet.cluster(name, ['keda']);
    await fleet
      .cluster('pinned', [{ name: 'keda', version: '1.2.0' }])
      .cluster('empty', [])
      .deliver({ now: TUESDAY });
    const objects = [crd(['v1', 'v2*']), ...rules('get', 'list'), configMap('tuning', { a: '2' }), operator('1.12.1')];
    fleet.release('keda', '1.12.1', objects, { requiresDowntime: true });
  });

  test('is one group, with what matters first and one diff', async () => {
    const { stdout, stderr, code } = await fleet.run('plan', '--strict');
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toMatchInlineSnapshot(`
     "6 of 10 clusters change.

     keda 1.2.0 → 1.12.1 on 6 clusters; 2 wait for Saturday 21:00 UTC; 1 pinned
       now     now-0, now-1, now-2 and 3 more
       waits   waits-0, waits-1: policy.json:1:2: keda 1.12.1 needs downtime, and waits for the maintenance window on Saturday 2027-01-09T21:00:00Z.
       pinned  pinned
       deletes ConfigMap kyma-system/old
       rights  ServiceAccount kyma-system/keda may list cluster-wide: secrets
       CRD     scalers.example.com adds v2, moves storage to v2
       image   registry.example.com/keda:1.2.0 → 1.12.1
               mirror.example.com/keda:1.2.0 → 1.12.1

     === keda 1.2.0 → 1.12.1 ===
     ! CustomResourceDefinition scalers.example.com
         spec.versions[v1].storage
     -     true
     +     false
     +   spec.versions[v2]
     ! ClusterRole keda
         rules[0].verbs[]
     +     - list
     - ConfigMap kyma-system/old
     ! ConfigMap kyma-system/tuning
         data.a
     -     "1"
     +     "2"
     ! Deployment kyma-system/keda, only on now-1, now-2, now-3 and 4 more
         spec.template.spec.containers[manager].image
     -     registry.example.com/keda:1.2.0
     +     registry.example.com/keda:1.12.1
     ! Deployment kyma-system/keda, only on now-0
         spec.template.spec.containers[manager].image
     -     mirror.example.com/keda:1.2.0
     +     mirror.example.com/keda:1.12.1
     "
    `);
  });

  test('is the same in JSON and Markdown', async () => {
    const plan = JSON.parse((await fleet.run('plan', '-o', 'json')).stdout);
    expect(plan).toMatchObject({ format: 1, clusters: { total: 10, changed: 6, failed: 0 } });
    expect(plan.groups).toMatchObject([
      {
        action: 'upgrade',
        pinned: ['pinned'],
        held: [{ until: SATURDAY.toISOString(), clusters: ['waits-0', 'waits-1'] }],
      },
    ]);
    const { stdout } = await fleet.run('plan', '-o', 'markdown');
    expect(stdout).toMatch(/^<!-- kyma-gitops plan -->\n/);
    expect(stdout).toContain('### keda 1.2.0 → 1.12.1 on 6 clusters; 2 wait for Saturday 21:00 UTC; 1 pinned\n');
  });

  test('has its diff also where every selected cluster waits', async () => {
    const [group] = (await fleet.plan({ clusters: ['waits-0'] })).groups;
    expect(group.clusters).toEqual([]);
    expect(group.objects.map(({ object }) => object)).toContain('Deployment kyma-system/keda');
  });

  test('follows --now, -l and --ref', async () => {
    expect((await fleet.plan({ now: SATURDAY })).clusters.changed).toBe(8);
    expect((await fleet.plan({ selector: 'kyma-gitops/cluster in (now-1,empty)' })).clusters).toMatchObject({
      total: 2,
      changed: 1,
    });
    expect(planText(await fleet.plan({ ref: 'HEAD' }))).toBe('No cluster changes.\n');
  });

  test('writes nothing, and names just the clusters that render then upgrades', async () => {
    const before = filesIn(fleet.root);
    const [{ clusters }] = (await fleet.plan()).groups;
    expect(filesIn(fleet.root)).toEqual(before);
    await fleet.deliver({ now: TUESDAY });
    expect(fleet.rendered.modules().flatMap(({ cluster, version }) => (version === '1.12.1' ? cluster : []))).toEqual(
      clusters,
    );
    expect(summaryOf(await fleet.plan())).toContain(
      'No cluster changes now.\n\nkeda 1.2.0 → 1.12.1 on no cluster yet; 2 wait',
    );
  });
});

test('uninstalls come first with every cluster named, then refused downgrades', async () => {
  const fleet = new ReleasingFleet().release('alpha', '1.0.0').release('keda', '2.0.0').release('zeta', '1.0.0');
  const names = [...'abcdefg'];
  for (const name of names) fleet.cluster(name, ['alpha', 'keda', 'zeta']);
  await fleet.deliver();
  for (const name of names) fleet.cluster(name, ['alpha', 'keda']);
  fleet
    .release('alpha', '1.1.0')
    .release('keda', '1.0.0')
    .settings({ removals: [{ module: 'zeta', deleteVolumes: true }] });
  const summary = summaryOf(await fleet.commit().plan());
  expect(summary.match(/^\S.*/gm).slice(1)).toEqual([
    'UNINSTALL zeta 1.0.0 on 7 clusters',
    'DOWNGRADE keda 2.0.0 → 1.0.0 on no cluster yet; 7 REFUSED',
    'alpha 1.0.0 → 1.1.0 on 7 clusters',
  ]);
  expect(summary).toContain(names.join(', '));
  expect(summary).toContain('its volumes may be destroyed');
});

test.each([
  ['Unmanage keda 1.0.0 on 1 cluster', (fleet) => fleet.cluster('a', [{ name: 'keda', managed: false }])],
  ['UNINSTALL keda 1.0.0 on no cluster yet; 1 HELD', (fleet) => fleet.cluster('a', null)],
  [
    'keda stays at 1.0.0; 2 HELD',
    (fleet) => fleet.module('keda', '1.0.0', { labels: { 'operator.kyma-project.io/beta': 'true' } }),
  ],
  ['+     Ignore', (fleet) => fleet.cluster('a', [{ name: 'keda', customResourcePolicy: 'Ignore' }])],
  ['Configure keda 1.0.0 on 2 clusters', (fleet) => fleet.module('keda', '1.0.0', { objects: [operator('edited')] })],
  ['First render on 1 cluster', (fleet) => fleet.cluster('c', [])],
  [
    'New name on 1 cluster',
    (fleet) =>
      fleet.remove('clusters/a.yaml').cluster('z', ['keda'], { annotations: { 'kyma-gitops/renamed-from': 'a' } }),
  ],
  [
    '+     registry.example.com/agent:0.2.0',
    (fleet) => fleet.settings({ agent: { image: 'registry.example.com/agent:0.2.0' } }),
  ],
  ['Sync objects change on 2 clusters', (fleet) => fleet.release('keda', '2.0.0').settings({ engine: 'argo' })],
  ['+     tier: prod', (fleet) => fleet.cluster('a', ['keda'], { labels: { tier: 'prod' } })],
  [
    'Pause on 1 cluster',
    (fleet) => fleet.cluster('a', ['keda'], { labels: { 'operator.kyma-project.io/skip-reconciliation': 'true' } }),
  ],
])('shows %j', async (words, change) => {
  const fleet = await installed();
  expect(planText(await change(fleet).commit().plan())).toContain(words);
  await fleet.deliver();
  expect((await fleet.plan()).clusters.changed).toBe(0);
});

test('a bad cluster gives exit code 1, and the comment has its error and the rest of the plan', async () => {
  const fleet = (await installed()).release('keda', '2.0.0').cluster('a', ['kead']);
  const { code, stdout, stderr } = await fleet.run('plan', '-o', 'markdown');
  expect(code).toBe(1);
  expect(stderr).toContain('Did you mean "keda"?');
  expect(stdout).toMatch(/Errors keep 1 cluster[^]*### Errors[^]*Did you mean[^]*### keda 1.0.0 → 2.0.0 on 1 cluster/);
});

test('faulty settings still give a comment', async () => {
  const { code, stdout } = await (await installed()).settings({ engin: 'flux' }).run('plan', '-o', 'markdown');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^<!-- kyma-gitops plan -->[^]*Did you mean "engine"/);
});

test('no format shows a secret, and each shows that it changes', async () => {
  const release = (word) => {
    const env = [
      { name: 'DB_PASSWORD', value: `${word}-env` },
      { name: 'DB', value: `postgres://me:${word}-url@db/x` },
    ];
    const args = [`--api-key=${word}-flag`, '--token', `${word}-word`];
    return [
      { ...secret({ changes: `${word}-string`, same: 'swordfish' }), data: { encoded: btoa(word) } },
      { ...secret({ a: word }), metadata: { name: word === 'tango' ? 'gone' : 'added', namespace: 'kyma-system' } },
      configMap('file', { 'app.ini': `user=me\npassword = ${word}-file\n` }),
      changed(operator('1'), {
        'spec.template.spec.containers.0.env': env,
        'spec.template.spec.containers.0.args': args,
      }),
    ];
  };
  const settings = (word) => ({
    allowSecrets: ['login', 'gone', 'added'],
    patches: [
      {
        module: 'keda',
        target: { name: 'login' },
        patch: `- {op: add, path: /stringData/patched, value: ${word}-patch}`,
      },
    ],
    moduleCRs: [
      {
        module: 'keda',
        settings: { spec: { auth: { clientSecret: `${word}-setting` }, credentials: { pin: `${word}-pin` } } },
      },
      { module: 'keda', replacement: scaler({ extra: [secret({ a: `${word}-inner` })] }) },
    ],
  });
  const fleet = await installed(release('tango'), settings('tango'), { data: scaler({ token: 'tango-cr' }) });
  fleet
    .release('keda', '2.0.0', release('foxtrot'), { data: scaler({ token: 'foxtrot-cr' }) })
    .settings(settings('foxtrot'));
  const plan = await fleet.plan();
  for (const text of [planText(plan), planMarkdown(plan), JSON.stringify(plan)]) {
    expect(text).not.toMatch(
      new RegExp(`tango|foxtrot|swordfish|${btoa('tango')}|${btoa('foxtrot')}|kyma-gitops/digest`),
    );
    for (const path of [
      'stringData.changes',
      'stringData.patched',
      'data.encoded',
      'env[DB].value',
      'spec.auth.clientSecret',
    ]) {
      expect(text).toContain(path);
    }
    expect(text).not.toContain('stringData.same');
  }
});

describe('new rights', () => {
  const rule = (verbs, resources, more = {}) => ({ apiGroups: [''], resources, verbs, ...more });
  const bound = (...rules) => [clusterRole('keda', ...rules), clusterRoleBinding('keda')];
  const inNamespace = (binding) => ({ ...binding, kind: 'RoleBinding', metadata: { name: 'keda', namespace: 'team' } });
  const PODS = rule(['get'], ['pods']);
  const WHO = 'ServiceAccount kyma-system/keda';

  test.each([
    ['a renamed role', bound(PODS), [clusterRole('other', PODS), clusterRoleBinding('other', 'other')], []],
    ['what a wildcard covered', bound(rule(['*'], ['*'])), bound(PODS), []],
    ['a narrower scope', bound(PODS), [clusterRole('keda', PODS), inNamespace(clusterRoleBinding('keda'))], []],
    [
      'a wider scope',
      [clusterRole('keda', PODS), inNamespace(clusterRoleBinding('keda'))],
      bound(PODS),
      [`${WHO} may get cluster-wide: pods`],
    ],
    ['a lifted name', bound({ ...PODS, resourceNames: ['a'] }), bound(PODS), [`${WHO} may get cluster-wide: pods`]],
    [
      'a wildcard',
      bound(PODS),
      bound(rule(['list'], ['nodes']), rule(['*'], ['pods'])),
      [`${WHO} may * cluster-wide: pods`, `${WHO} may list cluster-wide: nodes`],
    ],
    [
      'a foreign role',
      bound(PODS),
      [clusterRoleBinding('cluster-admin')],
      [`${WHO} gets ClusterRole cluster-admin cluster-wide`],
    ],
    [
      'a role that adds to another',
      [],
      [{ ...clusterRole('x', PODS), metadata: { name: 'x', labels: { [`${ROLES}/aggregate-to-view`]: 'true' } } }],
      ['Whoever has role view may get cluster-wide: pods'],
    ],
    [
      'an unbound role',
      [],
      [object(`${ROLES}/v1`, 'Role', 'x', { rules: [PODS] })],
      ['Whoever has Role kyma-system/x may get in kyma-system: pods'],
    ],
  ])('%s', (_, before, after, expected) => expect(newRights(before, after)).toEqual(expected));
});

test('an import is shown as a take-over, and a wave as a wait', async () => {
  const annotations = { [IMPORTED_VERSIONS]: 'keda=1.0.0' };
  const fleet = new ReleasingFleet({ waves: [{ name: 'canary', selector: named('a') }] }).release('keda', '1.0.0');
  fleet.cluster('a', ['keda'], { annotations }).cluster('b', ['keda']);
  expect(summaryOf(await fleet.plan())).toContain('Take over keda 1.0.0 on 1 cluster');
  await fleet.deliver();
  fleet.release('keda', '2.0.0');
  expect(summaryOf(await fleet.plan())).toContain('keda 1.0.0 → 2.0.0 on 1 cluster; 1 waits for an earlier wave');
  expect((await fleet.run('explain', 'b', 'keda')).stdout).toMatch(/hold ends +when a snapshot shows/);
});

test('a field that a CRD loses is named', async () => {
  const shipping = (...fields) => {
    const items = {
      type: 'object',
      properties: Object.fromEntries(fields.map((field) => [field, { type: 'string' }])),
    };
    return [crd(['v1*'], { type: 'object', properties: { rules: { type: 'array', items } } })];
  };
  const fleet = (await installed(shipping('host', 'port'))).release('keda', '2.0.0', shipping('host'));
  expect(summaryOf(await fleet.plan())).toContain('scalers.example.com drops from the schema of v1: spec.rules.port');
});

test('the diff is empty just where the values are equal', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', 'b', null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('name', 'x'), tie('value')),
    ),
  }));
  const isHonest = ([before, after]) => {
    const shown = diffFields(before, after).filter((field) => field.before !== field.after);
    return shown.length > 0 === (canonicalJson(before) !== canonicalJson(after));
  };
  const lists = fc.array(fc.constantFrom('a', 'b', { name: 'a' }, { name: 'b' }), { maxLength: 4 });
  fc.assert(fc.property(fc.oneof(fc.tuple(value, value), fc.tuple(lists, lists)), isHonest), {
    seed: 4,
    numRuns: 2000,
  });
});
