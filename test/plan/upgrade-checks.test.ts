import { configMap } from '../support/fleet.js';
import { codes, installed, ReleasingFleet, SATURDAY, SATURDAY_NIGHTS, TUESDAY } from './fleets.js';
import { changed, crd, named, object, operator, relabelled, scaler } from './objects.js';

const accept = (version, risk, more = {}) => ({ accept: [{ module: 'keda', version, risks: [risk], ...more }] });

describe('a changed selector', () => {
  const bumped = async () => (await installed()).release('keda', '2.0.0', [relabelled(operator('2'))]);

  test('is flagged by plan, and held by render with the same words', async () => {
    const fleet = await bumped();
    const [group] = (await fleet.plan()).groups;
    expect(group).toMatchObject({ clusters: [], held: [{ hold: 'upgrade-check', clusters: ['a', 'b'] }] });
    expect(group.held[0].message).toMatch(
      /^modules\/keda\/template-2.0.0.yaml:1:1: keda 2.0.0 changes spec.selector of Deployment kyma-system\/keda, .*accept: \[\{module: keda, version: 2.0.0, risks: \[immutable-field\]\}\]/,
    );
    expect(group.objects[0].fields.map(({ path }) => path)).toContain('spec.selector.matchLabels.app');
    expect([(await fleet.run('plan')).code, (await fleet.run('plan', '--strict')).code]).toEqual([0, 1]);

    expect(codes((await fleet.deliver()).warnings)).toEqual(['held-upgrade-check']);
    expect(fleet.entry('a', 'keda')).toMatchObject({ version: '1.0.0', message: group.held[0].message });
    expect(Object.keys(fleet.files()).filter((path) => path.includes('2.0.0'))).toEqual([]);
    expect((await fleet.deliver()).written).toEqual([]);
  });

  test('goes through only where that risk is accepted for that version, and never holds a first install', async () => {
    const fleet = (await bumped()).cluster('c', ['keda']);
    const versions = async (settings) => {
      await fleet.settings(settings).deliver();
      return ['a', 'b', 'c'].map((cluster) => fleet.entry(cluster, 'keda').version);
    };
    expect(await versions(accept('2.0.0', 'crd-version'))).toEqual(['1.0.0', '1.0.0', '2.0.0']);
    expect(await versions(accept('2.0.1', 'immutable-field'))).toEqual(['1.0.0', '1.0.0', '2.0.0']);
    expect(await versions(accept('2.0.0', 'immutable-field', { selector: named('a') }))).toEqual([
      '2.0.0',
      '1.0.0',
      '2.0.0',
    ]);
  });

  test('goes through with a patch that keeps the old value', async () => {
    const { selector, template } = operator('1').spec;
    const patch = JSON.stringify({ ...operator('1'), spec: { selector, template: { metadata: template.metadata } } });
    const fleet = (await bumped()).settings({ patches: [{ module: 'keda', versions: '>=2', patch }] });
    expect((await fleet.deliver()).warnings).toEqual([]);
    expect(fleet.entry('a', 'keda').version).toBe('2.0.0');
  });

  test('is told at once, although the window is days away', async () => {
    const fleet = (await installed())
      .write('policy.json', SATURDAY_NIGHTS)
      .settings({ maintenancePolicy: 'policy.json' });
    fleet.release('keda', '2.0.0', [relabelled(operator('2'))], { requiresDowntime: true });
    expect((await fleet.plan()).groups[0].held).toMatchObject([{ hold: 'upgrade-check' }]);
  });
});

test('a new mirror is held where it would change a Job, unless that Job goes by itself', async () => {
  const job = object('batch/v1', 'Job', 'migrate', { spec: { template: operator('1').spec.template } });
  const holdOf = async (shipped) => {
    const fleet = await installed([shipped]);
    await fleet.settings({ mirrors: [{ from: 'registry.example.com', to: 'mirror.example.com' }] }).deliver();
    return fleet.entry('a', 'keda').hold;
  };
  expect(await holdOf(job)).toBe('upgrade-check');
  expect(await holdOf(changed(job, { 'spec.ttlSecondsAfterFinished': 60 }))).toBeUndefined();
});

test('the way forward warns where deleting the object destroys data', async () => {
  const fleet = (await installed([crd()])).release('keda', '2.0.0', [changed(crd(), { 'spec.scope': 'Cluster' })]);
  expect((await fleet.plan()).groups[0].held[0].message).toContain('That destroys data');
});

describe('a dropped CRD version', () => {
  /** Renders each list of versions as a release, and gives the last hold. `null` ships no CRD. */
  async function holdAfter(first, ...later) {
    const objectsOf = (versions) => [configMap('settings'), ...(versions ? [crd(versions)] : [])];
    const fleet = await installed(objectsOf(first));
    for (const [index, versions] of later.entries()) {
      expect(fleet.entry('a', 'keda').hold).toBeUndefined();
      await fleet.release('keda', `1.${index + 1}.0`, objectsOf(versions)).deliver();
      await fleet.deliver();
    }
    return fleet.entry('a', 'keda').message;
  }

  test.each([
    ['the storage version', [['v1*'], ['v2*']], 'v1'],
    ['an earlier storage version', [['v1*'], ['v1', 'v2*'], ['v1', 'v2*', 'v3'], ['v2*', 'v3']], 'v1'],
    ['an older version, which may be from before the first render', [['v1alpha1', 'v1*'], ['v1*']], 'v1alpha1'],
    [
      'a newer version that once was the storage version',
      [['v1', 'v2*'], ['v1*', 'v2'], ['v1*', 'v2', 'v3'], ['v1*']],
      'v2',
    ],
    ['a version of a CRD that stayed behind for a release', [['v1*'], null, ['v2*']], 'v1'],
  ])('holds if it is %s', async (_, history, dropped) => {
    expect(await holdAfter(...history)).toContain(`drops ${dropped} from the CRD scalers.example.com`);
  });

  test('does not hold if it was never more than served', async () => {
    expect(await holdAfter(['v1*', 'v2beta1'], ['v1*'])).toBeUndefined();
  });

  test('is remembered while the module is unmanaged', async () => {
    const fleet = await installed([crd(['v1*'])]);
    await fleet.cluster('a', [{ name: 'keda', managed: false }]).deliver();
    await fleet
      .release('keda', '2.0.0', [crd(['v2*'])])
      .cluster('a', ['keda'])
      .deliver();
    await fleet.deliver();
    expect(fleet.entry('a', 'keda')).toMatchObject({ intent: 'release', hold: 'upgrade-check' });
  });

  test('holds an allowed downgrade, and once accepted holds nothing more', async () => {
    const fleet = await installed([crd(['v1*'])]);
    await fleet.release('keda', '2.0.0', [crd(['v1', 'v2*'])]).deliver();
    await fleet.channels('keda', { regular: '1.0.0' }).settings(accept('1.0.0', 'downgrade')).deliver();
    expect(fleet.entry('a', 'keda')).toMatchObject({ version: '2.0.0', hold: 'upgrade-check' });

    await fleet.settings(accept('1.0.0', 'downgrade', { risks: ['downgrade', 'crd-version'] })).deliver();
    await fleet
      .settings({})
      .release('keda', '1.0.1', [crd(['v1*']), configMap('fix')])
      .deliver();
    expect(fleet.entry('a', 'keda')).toMatchObject({ version: '1.0.1' });
  });
});

test('a default CR that misses its schema is reported by plan and render, at its line', async () => {
  const spec = { type: 'object', properties: { size: { type: 'integer' } } };
  const fleet = (await installed()).release('keda', '2.0.0', [crd(['v1*'], spec)], { data: scaler({ size: 'large' }) });
  const { warnings } = await fleet.plan();
  expect(warnings).toMatchObject([
    { code: 'invalid-default-cr', message: expect.stringContaining('spec.size must be a whole number') },
  ]);
  const { file, line } = warnings[0].position;
  expect(fleet.read(file).split('\n')[line - 1]).toContain('size: large');
  expect((await fleet.deliver()).warnings).toEqual(warnings);
});

describe('an object that moves between modules', () => {
  async function moving(moved, { old = crd(), giver = {}, taker = {} } = {}) {
    const fleet = new ReleasingFleet({ maintenancePolicy: 'policy.json' }).write('policy.json', SATURDAY_NIGHTS);
    fleet.release('keda', '1.0.0', [operator('1'), old]).release('scaler', '1.0.0');
    await fleet.cluster('a', ['keda', 'scaler']).deliver({ now: TUESDAY });
    return fleet
      .release('keda', '2.0.0', [operator('2')], giver)
      .release('scaler', '2.0.0', [operator('2', 'scaler'), moved], taker);
  }
  const versionsAt = async (fleet, now) => {
    await fleet.deliver({ now });
    return fleet.rendered.modules('a').map(({ version }) => version);
  };

  test('is shown as a transfer, and not as a deletion', async () => {
    const fleet = await moving(crd());
    const [keda] = (await fleet.plan()).groups;
    expect(keda.highlights.filter(({ topic }) => topic !== 'image')).toEqual([
      {
        topic: 'moves',
        text: 'CustomResourceDefinition scalers.example.com passes from keda to scaler, and is not deleted',
      },
    ]);
    expect(codes((await fleet.deliver()).warnings)).toEqual(['moved-object']);
  });

  test.each(['giver', 'taker'])('keeps both modules back while the %s waits', async (side) => {
    const fleet = await moving(crd(['v1*', 'v2']), { [side]: { requiresDowntime: true } });
    expect(await versionsAt(fleet, TUESDAY)).toEqual(['1.0.0', '1.0.0']);
    expect(await versionsAt(fleet, SATURDAY)).toEqual(['2.0.0', '2.0.0']);
  });

  test('keeps an uninstall back while the taker waits', async () => {
    const fleet = (await moving(crd(), { taker: { requiresDowntime: true } })).cluster('a', ['scaler']);
    await fleet.deliver({ now: TUESDAY });
    expect(fleet.entry('a', 'keda')).toMatchObject({ intent: 'install', hold: 'window' });
    await fleet.deliver({ now: SATURDAY });
    expect(fleet.entry('a', 'keda').intent).toBe('remove');
  });

  test('must be fit to update', async () => {
    const fleet = await moving(relabelled(operator('2', 'shared')), { old: operator('1', 'shared') });
    expect(await versionsAt(fleet, TUESDAY)).toEqual(['1.0.0', '1.0.0']);
    expect(fleet.entry('a', 'keda').message).toContain(
      'scaler 2.0.0 changes spec.selector of Deployment kyma-system/shared',
    );
  });
});
