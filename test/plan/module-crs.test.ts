import { codes, installed, SATURDAY, SATURDAY_NIGHTS, TUESDAY } from './fleets.js';
import { crd, named, operator, scaler, secret } from './objects.js';

const schema = (more = {}) => ({
  type: 'object',
  required: ['size'],
  properties: {
    size: { type: 'integer' },
    level: { type: 'string' },
    password: { type: 'string', pattern: '^x' },
    ...more,
  },
});
const withCR = (settings = {}) =>
  installed([crd(['v1*'], schema()), operator('1')], settings, { data: scaler({ size: 1 }) });
const entry = (fields) => ({ module: 'keda', ...fields });

test('settings merge in order, reach only their clusters, and make no new revision', async () => {
  const fleet = await withCR();
  const { revision } = fleet.entry('a', 'keda');
  fleet.settings({
    moduleCRs: [
      entry({ selector: named('a'), settings: { spec: { size: 9, level: 'debug' } } }),
      entry({ settings: { spec: { size: 2 } } }),
      entry({ selector: named('a'), settings: { spec: { level: null }, metadata: { labels: { team: 'x' } } } }),
    ],
  });
  expect((await fleet.plan()).groups).toMatchObject([{ action: 'configure', clusters: ['a', 'b'] }]);
  const { written } = await fleet.deliver();
  expect(written).toEqual(['clusters/a/state/kyma.yaml', 'clusters/b/state/kyma.yaml', 'render.lock']);
  expect(fleet.entry('a', 'keda')).toMatchObject({ revision });
  expect(['a', 'b'].map((cluster) => fleet.entry(cluster, 'keda').moduleCR)).toEqual([
    { settings: { spec: { size: 2, level: null }, metadata: { labels: { team: 'x' } } } },
    { settings: { spec: { size: 2 } } },
  ]);

  await fleet.settings({}).deliver();
  expect(fleet.entry('a', 'keda')).not.toHaveProperty('moduleCR');
});

test('a replacement with another name is the one CR of its cluster, which alone gets the rights for it', async () => {
  const fleet = await withCR();
  const before = fleet.entry('b', 'keda');
  const replacement = { ...scaler({ size: 5 }), metadata: { name: 'own' } };
  await fleet.settings({ moduleCRs: [entry({ selector: named('a'), replacement })] }).deliver();
  const { moduleCR, revision } = fleet.entry('a', 'keda');
  expect(moduleCR).toEqual({ replacement: scaler({ size: 5 }, 'own') });
  expect(fleet.files()[`modules/keda/${revision}/control.yaml`]).toMatch(/resourceNames:\n\s+- default\n\s+- own\n/);
  expect(fleet.rendered.manifests('a').filter(({ kind }) => kind === 'Scaler')).toEqual([]);
  expect(fleet.entry('b', 'keda')).toEqual(before);
});

test("a replacement with the default CR's name makes no new revision", async () => {
  const fleet = await withCR();
  const { revision } = fleet.entry('a', 'keda');
  await fleet.settings({ moduleCRs: [entry({ replacement: scaler({ size: 5 }) })] }).deliver();
  expect(fleet.entry('a', 'keda')).toMatchObject({ revision, moduleCR: { replacement: { spec: { size: 5 } } } });
});

test.each([
  [{ settings: { spec: { levle: 'debug' } } }, 'Did you mean "level"?'],
  [{ settings: { size: 1 } }, 'has no field "size"'],
  [{ settings: { spec: { password: 'hunter2' } } }, 'spec.password cannot be "(hidden)"'],
  [{ settings: { spec: { level: 'x'.repeat(20_000) } } }, 'larger than 16 KiB'],
  [{ replacement: scaler({}) }, 'needs the field "size"'],
  [{ replacement: { ...scaler({ size: 1 }), apiVersion: 'example.com/v9' } }, 'does not serve example.com/v9'],
  [{ replacement: secret({ a: 'hunter2' }) }, 'every cluster can read the output'],
])('a faulty entry fails only its clusters: %#', async (fields, words) => {
  const fleet = await withCR();
  const { errors, kept } = await fleet.settings({ moduleCRs: [entry({ selector: named('a'), ...fields })] }).render();
  expect(errors).toMatchObject([{ message: expect.stringContaining(words), position: { file: 'kyma-gitops.yaml' } }]);
  expect(kept).toEqual(['a']);
  expect(JSON.stringify([errors, fleet.files()])).not.toContain('hunter2');
});

test('settings need a CR to go on', async () => {
  const fleet = (await installed()).settings({ moduleCRs: [entry({ settings: { spec: {} } })] });
  expect(codes((await fleet.render()).errors)).toEqual(['no-module-cr']);
});

describe('while an upgrade waits', () => {
  async function waiting(first, then) {
    const maintenancePolicy = 'policy.json';
    const fleet = (await withCR({ moduleCRs: first })).write(maintenancePolicy, SATURDAY_NIGHTS);
    const objects = [crd(['v1*'], schema({ zone: { type: 'string' } })), operator('2')];
    fleet.release('keda', '2.0.0', objects, { data: scaler({ size: 1 }), requiresDowntime: true });
    return fleet.settings({ maintenancePolicy, moduleCRs: then });
  }
  const crAt = async (fleet, now) => (await fleet.deliver({ now }), fleet.entry('a', 'keda').moduleCR);
  const [small, large] = [2, 3].map((size) => ({ settings: { spec: { size } } }));

  test('settings that fit the old version take effect', async () => {
    expect(await crAt(await waiting([entry(small)], [entry(large)]), TUESDAY)).toEqual(large);
  });

  test.each([{ settings: { spec: { zone: 'a' } } }, { replacement: scaler({ size: 1 }, 'own') }])(
    '%j waits with it',
    async (config) => {
      const fleet = await waiting([entry(small)], [entry(config)]);
      expect(await crAt(fleet, TUESDAY)).toEqual(small);
      expect(await crAt(fleet, SATURDAY)).toEqual(config);
    },
  );

  test('settings that miss the new version are an error already', async () => {
    const fleet = await waiting([], [entry({ settings: { spec: { zone: 1 } } })]);
    expect(codes((await fleet.plan()).errors)).toEqual(['invalid-module-cr']);
  });
});
