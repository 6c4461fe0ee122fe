import { adopt } from '../../src/migrate/adopt/adopt.js';
import { importFleet } from '../../src/migrate/import/import.js';
import { isCrd, isRecord } from '../../src/record/object.js';
import { startCluster } from '../support/cluster.js';
import { readCorpus } from '../support/corpus.js';
import { TestFleet } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { serveHttp } from '../support/ports.js';
import { APPLIER, ENGINES, essence, installersOn, lifecycleManagerCRDs, managersOf, objectsIn } from './installers.js';
import { kyma, manifest, releaseMeta, template } from './objects.js';

// Each module's installed version, and the one that its channel has moved on to.
const MODULES = {
  'api-gateway': ['3.0.0', '3.10.0'],
  'btp-operator': ['1.1.17', '1.3.20'],
  istio: ['1.8.3', '1.30.0'],
  keda: ['1.2.0', '1.12.1'],
  nats: ['1.0.2', '1.6.4'],
  serverless: ['1.5.1', '1.13.0'],
  telemetry: ['1.23.0', '1.69.0'],
  'template-operator': ['0.1.2', '1.0.3'],
};

const folderOf = (name, version) => `modules/${name}/${name === 'nats' && version === '1.0.2' ? 'v1.0.2' : version}`;
const shipped = (name, version) => objectsIn(`${folderOf(name, version)}/manifest.yaml`);
const defaultCR = (name, version) => objectsIn(`${folderOf(name, version)}/default-cr.yaml`)[0];
const keyOf = ({ kind, metadata }) => `${kind} ${metadata.name}`;

/** Each field that has a value. List items count by name. */
function fieldsOf(value, path) {
  if (isRecord(value)) return Object.entries(value).flatMap(([key, child]) => fieldsOf(child, `${path}/${key}`));
  if (Array.isArray(value) && value.every((item) => item?.name))
    return value.flatMap((item) => fieldsOf(item, `${path}/${item.name}`));
  return value ? [[path, JSON.stringify(value)]] : [];
}
const allFields = (objects) => new Map(objects.flatMap(({ status, ...object }) => fieldsOf(object, keyOf(object))));

describeWith('corpus')('upstream modules that lifecycle-manager installed', () => {
  const names = Object.keys(MODULES);
  const installedVersions = Object.fromEntries(names.map((name) => [name, MODULES[name][0]]));
  const fleet = new TestFleet({}, { inGit: false }).remove('kyma-gitops.yaml');
  const crs = {};
  const droppedFields = [];
  let cluster, world, klm;

  beforeAll(async () => {
    cluster = await startCluster();
    world = installersOn(cluster);
    klm = world.lifecycleManager;
    await klm.start(lifecycleManagerCRDs());
    await cluster.kubectl(['create', 'namespace', 'kcp-system']);
    const releases = await serveHttp((request, response) => response.end(readCorpus(request.url)));
    for (const [name, [installed, next]] of Object.entries(MODULES)) {
      const objects = shipped(name, installed);
      // The admin's edit comes before the module's webhooks, which have no backend here.
      await klm.install(name, objects.filter(isCrd));
      const cr = defaultCR(name, installed);
      crs[name] = {
        ...cr,
        metadata: { namespace: 'kyma-system', ...cr.metadata, annotations: { edited: 'by the admin' } },
      };
      if (name === 'nats') crs.nats.spec.cluster.size = 5;
      await world.apply([crs[name]], 'kubectl-edit');
      await klm.install(name, objects);

      for (const version of [installed, next]) {
        const resources = [{ name: 'rawManifest', link: `${releases}/${folderOf(name, version)}/manifest.yaml` }];
        await klm.put(template(name, version, { data: defaultCR(name, version), resources }));
      }
      await klm.put(releaseMeta(name, { regular: next }));
      await klm.put(manifest('prod', name, installed));
    }
    await klm.put(kyma('prod', installedVersions));
  }, 300_000);

  test('are imported from the control plane at their installed versions', async () => {
    const result = await importFleet({ to: fleet.source, kubeconfig: cluster.kubeconfig });
    expect(result).toMatchObject({ errors: [], clusters: 1, templates: 2 * names.length, pins: names.length });
    // The corpus skips the version in which istio stops serving an API version.
    const accept = 'accept: [{module: istio, version: 1.30.0, risks: [crd-version]}]\n';
    fleet.write('kyma-gitops.yaml', fleet.read('kyma-gitops.yaml') + accept);
    expect(await fleet.cli('vendor')).toMatchObject({ code: 0 });
    expect((await fleet.render()).errors).toEqual([]);
    expect(Object.fromEntries(fleet.rendered.modules().map(({ module, version }) => [module, version]))).toEqual(
      installedVersions,
    );
  });

  test.each(names)('%s is adopted as it is', async (name) => {
    const objects = shipped(name, MODULES[name][0]);
    await klm.letGo(objects);
    const [before, cr] = [await world.getAll(objects), await world.get(crs[name])];
    const result = await adopt({
      cluster: 'prod',
      modules: [name],
      context: 'test',
      kubeconfig: cluster.kubeconfig,
      out: fleet.out,
    });
    expect(result).toMatchObject({
      errors: [],
      warnings: [],
      modules: [{ keptCR: expect.stringContaining(cr.metadata.name) }],
    });
    const after = await world.getAll(objects);
    expect(after.map(essence)).toEqual(before.map(essence));
    expect(after.flatMap(managersOf)).not.toContain(APPLIER);
    expect(await world.get(crs[name])).toEqual(cr);
  });

  test.each(names)('%s then loses the fields that its next version drops', async (name) => {
    const [installed, next] = MODULES[name];
    expect(await fleet.cli('module', 'enable', name, '--unpin', '--all')).toMatchObject({ code: 0 });
    expect((await fleet.render()).errors).toEqual([]);
    expect(fleet.entry('prod', name)).toMatchObject({ version: next });
    const objects = fleet.rendered.manifests('prod', name);
    await world.apply(objects, ENGINES.flux);

    const [wanted, live] = [allFields(objects), allFields(await world.getAll(objects))];
    const staying = new Set(objects.map(keyOf));
    const old = allFields(shipped(name, installed).filter((object) => staying.has(keyOf(object))));
    const dropped = [...old].filter(([path]) => !wanted.has(path));
    expect(dropped.filter(([path, value]) => live.get(path) === value)).toEqual([]);
    droppedFields.push(...dropped);
  });

  test('and those upgrades do drop fields', () => expect(droppedFields.length).toBeGreaterThan(20));
});
