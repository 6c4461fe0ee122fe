import semver from 'semver';
import { RECORD_KEY } from '../../src/record/control.js';
import { addCorpusModule, corpusModules, readCorpus } from '../support/corpus.js';
import { eventually } from '../support/eventually.js';
import { describeWith } from '../support/optional.js';
import { startAgent } from './support/agent-process.js';
import { startController } from './support/controller.js';
import { setStage, type Stage } from './support/stage.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

describeWith('corpus')("Kyma's own modules, under upstream's Kyma CRD", () => {
  let stage: Stage;
  const versions = new Map();
  for (const module of corpusModules().sort((a, b) => semver.compare(a.version, b.version))) {
    versions.set(module.name, [...(versions.get(module.name) ?? []), module]);
  }
  const refused = [];

  beforeAll(async () => {
    stage = await setStage();
    await stage.cluster.request('DELETE', `${CRDS}/kymas.operator.kyma-project.io`);
    await eventually(async () => expect(await stage.get(`${CRDS}/kymas.operator.kyma-project.io`)).toBeUndefined());
    await stage.cluster.apply(readCorpus('crds/operator.kyma-project.io_kymas.yaml'));
    stage.settings.kyma = { installCRD: false };
    stage.agent = await startAgent(stage.cluster);
    startController(stage.cluster, reportReady);
  });

  /** Stands in for every module's operator. */
  async function reportReady(list, client) {
    const [memory] = await list({
      apiVersion: 'v1',
      plural: 'configmaps',
      namespace: 'kyma-gitops',
      name: 'agent-state',
    });
    for (const text of Object.values(memory?.data ?? {})) {
      const address = JSON.parse(text);
      const [cr] = await list(address);
      if (cr && !cr.status?.state)
        await client.patch(address, { status: { state: 'Ready', served: 'True' } }, { subresource: 'status' });
    }
  }

  test.each([0, 1, 2, 3])('each reaches its next version, round %i', async (round) => {
    const moving = [...versions.values()].flatMap((list) => list[round] ?? []);
    for (const module of moving) {
      addCorpusModule(stage.fleet, module).channels(module.name, { regular: module.version });
      stage
        .list(module.name)
        .set('accept', { module: module.name, version: module.version, risks: ['crd-version', 'immutable-field'] });
    }
    expect(await stage.render()).toEqual([]);
    await stage.sync('base', 'state');
    const applied = [];
    for (const { name, version } of moving) {
      await stage.sync(name).then(
        () => applied.push(name),
        async () => {
          await stage.until(
            name,
            'Error',
            /cannot be applied: it drops v\w+, which the cluster lists in status\.storedVersions/,
          );
          refused.push(`${name} ${version}`);
        },
      );
    }
    for (const name of applied) await stage.until(name, 'Ready');
  });

  test('only one upgrade was refused, and all that the old versions left is pruned', async () => {
    expect(refused).toEqual(['telemetry 1.23.0']);
    for (const name of versions.keys()) await stage.until(name, 'Ready', /^$/);
    expect(await stage.get(`${CRDS}/logparsers.telemetry.kyma-project.io`)).toBeUndefined();
  });

  test('the status survives that CRD unchanged', async () => {
    await stage.settle();
    const writes = await stage.agent.metric('kyma_gitops_status_writes_total');
    await stage.settle();
    expect(await stage.agent.metric('kyma_gitops_status_writes_total')).toBe(writes);
  });

  test('all uninstall, and leave nothing', async () => {
    const { items } = await stage.get(
      '/api/v1/namespaces/kyma-gitops/configmaps?labelSelector=kyma-gitops/control=record',
    );
    const objects = items.flatMap(({ data }) => JSON.parse(data[RECORD_KEY]).objects);
    for (const name of versions.keys()) stage.unlist(name);
    await stage.deliver();
    await eventually(
      async () => expect(await stage.report()).toMatchObject({ current: true, state: 'Ready', modules: [] }),
      { timeout: 100_000 },
    );
    const plurals =
      'crds,clusterroles,clusterrolebindings,roles,rolebindings,deployments,statefulsets,services,configmaps,secrets,serviceaccounts,priorityclasses,networkpolicies,validatingwebhookconfigurations,mutatingwebhookconfigurations';
    const left = (await stage.cluster.get(plurals, '-A')).items.filter(
      ({ metadata }) => metadata.annotations?.['kyma-gitops/digest'] || metadata.name.includes('-grant-'),
    );
    expect(objects.length).toBeGreaterThan(100);
    expect(left.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([]);
  });
});
