import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import addFormats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { parse } from 'yaml';
import { corpusModules, readCorpus } from '../support/corpus.js';
import { readWithKubectl } from '../support/judge.js';
import { describeWith } from '../support/optional.js';
import { renderCorpus, renderDemo } from './fleets.js';

const OUR_KEYS = {
  labels: ['operator.kyma-project.io/managed-by'],
  annotations: [
    'kyma-gitops/digest',
    'kustomize.toolkit.fluxcd.io/prune',
    'kustomize.toolkit.fluxcd.io/ssa',
    'argocd.argoproj.io/sync-options',
    'argocd.argoproj.io/compare-options',
  ],
};

// Two objects of one kind and name in different namespaces would share a key; the counts would then differ.
const keyOf = ({ kind, metadata }, shipped) => {
  const namesNamespace = shipped.some(
    (other) => other.kind === kind && other.metadata.name === metadata.name && other.metadata.namespace,
  );
  return `${kind} ${namesNamespace ? metadata.namespace : ''}/${metadata.name}`;
};

/** What a shipped object must have become: itself, with nothing added but our keys and a namespace it lacked. */
function withOurAdditions(shipped, rendered) {
  const metadata = { namespace: rendered?.metadata.namespace, ...shipped.metadata };
  for (const [field, keys] of Object.entries(OUR_KEYS)) {
    metadata[field] = { ...Object.fromEntries(keys.map((key) => [key, expect.any(String)])), ...metadata[field] };
  }
  return { ...shipped, metadata };
}

const isNamespace = ({ kind }) => kind === 'Namespace';

describeWith('corpus')('the upstream modules', () => {
  let fleet, files;
  beforeAll(async () => {
    fleet = await renderCorpus();
    files = fleet.files();
  });

  /** The folders that a cluster's sync objects name, for either engine. */
  async function appliedFolders(cluster) {
    const syncs = await readWithKubectl(files[`clusters/${cluster}/sync/sync.yaml`]);
    return syncs.flatMap(({ spec }) => spec.path ?? spec.source?.path ?? []).map(posix.normalize);
  }

  test('are all there', () => expect(corpusModules()).toHaveLength(24));

  test.each(corpusModules())('$name $version reaches both engines unchanged', async ({ id, folder }) => {
    const shared = async (engine) =>
      (await appliedFolders(`${engine}-${id}`)).filter((path) => !/^clusters/.test(path));
    const [base, revision] = await shared('flux');
    expect(await shared('argo')).toEqual([base, revision]);

    const shipped = await readWithKubectl(readCorpus(`${folder}/manifest.yaml`));
    const objects = await readWithKubectl(files[`${revision}/manifest.yaml`]);
    const rendered = new Map(objects.map((object) => [keyOf(object, shipped), object]));
    const expected = new Map(
      shipped
        .filter((object) => !isNamespace(object))
        .map((object) => [keyOf(object, shipped), withOurAdditions(object, rendered.get(keyOf(object, shipped)))]),
    );
    expect(Object.fromEntries(rendered)).toEqual(Object.fromEntries(expected));
    expect(objects).toHaveLength(expected.size);

    const namespaces = (await readWithKubectl(files[`${base}/base.yaml`])).filter(isNamespace);
    for (const namespace of shipped.filter(isNamespace)) {
      expect(namespaces.find(({ metadata }) => metadata.name === namespace.metadata.name)).toMatchObject(namespace);
    }

    const [defaultCR] = await readWithKubectl(readCorpus(`${folder}/default-cr.yaml`));
    const [kept] = await readWithKubectl(files[`${revision}/default-cr.yaml`]);
    expect(kept).toEqual({ ...defaultCR, metadata: { namespace: kept.metadata.namespace, ...defaultCR.metadata } });
  });

  test.each(['component-descriptor-v2-schema.yaml', 'descriptor-v2-schema-2020-12.json'])(
    "and the demo's have descriptors that are valid under %s",
    async (schema) => {
      const ajv = addFormats(new Ajv2020({ strict: false, unicodeRegExp: false }));
      const validate = ajv.compile(parse(readCorpus(`ocm/schemas/${schema}`)));
      const all = { ...files, ...(await renderDemo('flux', 'per-cluster')).files() };
      const paths = Object.keys(all).filter((path) => path.endsWith('/component-descriptor.yaml'));
      expect(paths.length).toBeGreaterThan(24 * 3);
      expect(paths.flatMap((path) => (validate(parse(all[path])) ? [] : [path, validate.errors]))).toEqual([]);
    },
  );

  test('have descriptors with the digests of their files', () => {
    const paths = Object.keys(files).filter((path) => /^modules\/.*\/component-descriptor\.yaml$/.test(path));
    expect(paths).toHaveLength(24);
    for (const path of paths) {
      const { resources } = parse(files[path]).component;
      for (const [resource, file] of [
        ['raw-manifest', 'manifest.yaml'],
        ['default-cr', 'default-cr.yaml'],
      ]) {
        const digest = createHash('sha256')
          .update(files[`${posix.dirname(path)}/${file}`])
          .digest('hex');
        expect(resources.find(({ name }) => name === resource).digest.value).toBe(digest);
      }
    }
  });
});
