import { join } from 'node:path';
import { bootstrap } from '../../src/fleet/bootstrap.js';
import { ALLOW_DELETE_ANNOTATION } from '../../src/record/control.js';
import { writeYaml, writeYamlStream } from '../../src/yaml/write.js';
import { argo } from '../engines/argo.js';
import { flux } from '../engines/flux.js';
import { startCluster } from '../support/cluster.js';
import { corpusModules, readCorpus } from '../support/corpus.js';
import { eventually } from '../support/eventually.js';
import type { TestFleet } from '../support/fleet.js';
import { readWithKubectl } from '../support/judge.js';
import { describeWith } from '../support/optional.js';
import { run } from '../support/process.js';
import { renderCorpus, renderDemo } from './fleets.js';

const STRICTLY = ['apply', '--server-side', '--force-conflicts', '--validate=strict', '--output=json', '-f', '-'];

const identityOf = ({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`;

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await flux.install(cluster);
});

/** What Flux would apply for one of our Kustomizations, as its own CLI builds it. */
async function buildWithFlux(fleet: TestFleet, kustomization) {
  const { metadata, spec } = kustomization;
  fleet.write(`.flux/${metadata.name}.yaml`, writeYaml(kustomization));
  const args = ['build', 'kustomization', metadata.name, '--dry-run', '--path', join(fleet.out, spec.path)];
  const file = join(fleet.source, `.flux/${metadata.name}.yaml`);
  return run('flux', [...args, '--kustomization-file', file], { env: { KUBECONFIG: cluster.kubeconfig } });
}

/** A fleet's engine objects: those in its output, and those that `bootstrap` prints. */
async function engineObjects(fleet: TestFleet, clusters = fleet.rendered.clusters) {
  const texts = Object.entries(fleet.files())
    .filter(([path]) => path.startsWith('hubs/') || clusters.some((name) => path.startsWith(`clusters/${name}/sync/`)))
    .map(([, text]) => text);
  return readWithKubectl([...texts, writeYamlStream(await bootstrap(clusters[0], fleet))].join('---\n'));
}

const validate = (objects) => cluster.kubectl([...STRICTLY, '--dry-run=server'], writeYamlStream(objects));

/** Checks that Flux builds a path to the objects in its files, and gives what it built. */
async function expectFluxBuilds(fleet: TestFleet, files, kustomization) {
  const built = await buildWithFlux(fleet, kustomization);
  const folder = kustomization.spec.path.slice('./'.length);
  const applied = Object.keys(files).filter(
    (path) =>
      path.startsWith(`${folder}/`) &&
      !/\/(kustomization|component-descriptor|default-cr|namespaces)\.yaml$/.test(path),
  );
  const owner = {
    'kustomize.toolkit.fluxcd.io/name': kustomization.metadata.name,
    'kustomize.toolkit.fluxcd.io/namespace': kustomization.metadata.namespace,
  };
  const byName = (objects) => Object.fromEntries(objects.map((object) => [identityOf(object), object]));
  const expected = (await readWithKubectl(applied.map((path) => files[path]).join('---\n'))).map((object) => ({
    ...object,
    metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...owner } },
  }));
  expect(expected).not.toEqual([]);
  expect(byName(await readWithKubectl(built))).toEqual(byName(expected));
  return built;
}

// A module may ship a CRD with an instance, which takes a second try. So does it with an engine.
const applyAsEngine = (manifest) => eventually(() => cluster.kubectl(STRICTLY, manifest), { timeout: 20_000 });

describe.each(['per-cluster', 'hub'])('the demo fleet, %s', (topology) => {
  test('is valid for Flux, which builds every path to objects that the API server takes', async () => {
    const fleet = await renderDemo('flux', topology);
    const objects = await engineObjects(fleet);
    await validate(objects);
    const byPath = new Map(objects.filter(({ spec }) => spec.path).map((object) => [object.spec.path, object]));
    expect([...byPath.keys()]).toEqual(
      expect.arrayContaining(['./modules/event-bus/_release', './modules/log-shipper/_remove']),
    );
    const files = fleet.files();
    for (const path of [...byPath.keys()].sort())
      await applyAsEngine(await expectFluxBuilds(fleet, files, byPath.get(path)));
  });
});

test('validation is strict', async () => {
  const [, root] = await bootstrap('dev', await renderDemo('flux', 'per-cluster'));
  await expect(validate([{ ...root, spec: { ...root.spec, prunne: true } }])).rejects.toThrow('prunne');
});

describeWith('corpus')('with upstream files', () => {
  let fleet, files;
  beforeAll(async () => {
    fleet = await renderCorpus();
    files = fleet.files();
    await cluster.apply(
      ['gitrepository', 'kustomization'].map((kind) => readCorpus(`crds/engines/flux-${kind}.yaml`)).join('\n---\n'),
    );
    await argo.install(cluster);
  });

  test("every engine object is valid under Flux's and Argo CD's CRDs", async () => {
    await validate(await engineObjects(fleet));
    for (const engine of ['flux', 'argo']) {
      for (const topology of ['per-cluster', 'hub'])
        await validate(await engineObjects(await renderDemo(engine, topology)));
    }
  });

  test.each(corpusModules())('$name $version is built by Flux and taken by the API server', async ({ id }) => {
    const syncs = await readWithKubectl(files[`clusters/flux-${id}/sync/sync.yaml`]);
    const { base } = fleet.rendered.expectation(`flux-${id}`);
    await applyAsEngine(
      [`base/${base}/base.yaml`, `clusters/flux-${id}/state/kyma.yaml`].map((path) => files[path]).join('---\n'),
    );

    const built = await expectFluxBuilds(fleet, files, syncs.at(-1));
    const objects = await readWithKubectl(built);
    // The API server drops a namespace that an object cannot have, and fills in a missing one.
    expect(JSON.parse(await applyAsEngine(built)).items.map(identityOf)).toEqual(objects.map(identityOf));

    // The next version finds an empty cluster. Instances go before their CRDs.
    const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
    for (const { metadata } of crds) {
      const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${metadata.name}`;
      await cluster.request('PATCH', path, { metadata: { annotations: { [ALLOW_DELETE_ANNOTATION]: 'true' } } });
    }
    await cluster.kubectl(
      ['delete', '--ignore-not-found', '--wait=false', '-f', '-'],
      writeYamlStream(objects.reverse()),
    );
    await cluster.kubectl(['delete', '--ignore-not-found', '-f', '-'], writeYamlStream(crds));
  });
});
