import semver from 'semver';
import { verifyModules } from '../../src/author/verify/verify.js';
import { readYaml } from '../../src/yaml/read.js';
import { startController } from '../agent/support/controller.js';
import { startWorkloads } from '../agent/support/workloads.js';
import { startCluster } from '../support/cluster.js';
import { addCorpusModule, corpusModules, readCorpus } from '../support/corpus.js';
import { TestFleet } from '../support/fleet.js';
import { describeWith } from '../support/optional.js';
import { resultOf } from './support.js';

describeWith('corpus')("Kyma's own modules, whose CRDs refuse a status without `served`", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster({ controllers: true });
    startWorkloads(cluster);
  });

  test.each(['docker-registry', 'keda', 'registry-proxy', 'serverless'])(
    '%s installs, and is removed',
    async (name) => {
      const [module] = corpusModules()
        .filter((one) => one.name === name)
        .sort((a, b) => semver.rcompare(a.version, b.version));
      const read = (file) => readYaml({ file, text: readCorpus(`${module.folder}/${file}`) }).map(({ value }) => value);
      const [{ apiVersion, kind }] = read('default-cr.yaml');
      const { plural } = read('manifest.yaml').find(({ spec }) => spec?.names?.kind === kind).spec.names;
      const operator = startController(cluster, async (list, client) => {
        const crds = await list({ apiVersion: 'apiextensions.k8s.io/v1', plural: 'customresourcedefinitions' });
        if (!crds.some(({ spec }) => spec.names.kind === kind)) return;
        for (const {
          metadata: { namespace, name },
          status,
        } of await list({ apiVersion, plural })) {
          const ready = { status: { state: 'Ready', served: 'True' } };
          if (!status?.state)
            await client.patch({ apiVersion, plural, namespace, name }, ready, { subresource: 'status' });
        }
      });
      const verification = await verifyModules({
        source: addCorpusModule(new TestFleet(), module).source,
        kubeconfig: cluster.kubeconfig,
        context: 'test',
        skip: ['declared', 'tags', 'signatures', 'vulnerabilities', 'upgrade'],
        timeout: 60,
      });
      await operator.stop();
      expect(resultOf(verification, 'install')).toBe('passed: ');
    },
  );
});
