import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../../src/record/digest.js';
import {
  APPLIED_FILES,
  BASE_FILE,
  baseFolder,
  MARKER_FILE,
  moduleFolder,
  statePath,
} from '../../../src/render/layout.js';
import { startCluster } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { TestFleet } from '../../support/fleet.js';
import { kymaReport, KYMAS, startAgent } from './agent-process.js';
import { startOperator } from './operator.js';
import { sampleModule } from './sample-module.js';
import { startWorkloads } from './workloads.js';

const NAME = 'one';

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** One cluster with its fleet repository. Rendered output reaches it as from an engine: applied, and never pruned. */
export async function setStage() {
  const cluster = await startCluster({ controllers: true });
  const fleet = new TestFleet();
  const entries = new Map<string, object>();
  const settings = {};
  const applied = new Map<string, string>();
  const workloads = startWorkloads(cluster);

  /** A real engine retries too: a CRD takes a moment to be served. What the API server finds invalid stays so. */
  async function apply(paths: string[]) {
    const files = paths.flatMap((path) => ['-f', join(fleet.out, path)]);
    const command = [
      'apply',
      '--server-side',
      '--force-conflicts',
      '--validate=false',
      '--field-manager=engine',
      ...files,
    ];
    const invalid = await eventually(() =>
      cluster.kubectl(command).then(
        () => undefined,
        (error) => (error.message.includes('is invalid') ? error : Promise.reject(error)),
      ),
    );
    if (invalid) throw invalid;
  }

  const stage = {
    cluster,
    fleet,
    workloads,
    settings,
    apply,
    labels: {},
    agent: undefined as Awaited<ReturnType<typeof startAgent>>,

    /** Publishes a version of a sample module. `change` may edit its objects and template. */
    publish(name: string, version = '1.0.0', change: (module) => unknown = () => {}) {
      const module = sampleModule(name, version);
      change(module);
      fleet.module(name, version, module).channels(name, { regular: version });
      return stage;
    },
    list(name: string, entry = {}) {
      entries.set(name, { name, ...entry });
      return stage;
    },
    unlist(name: string) {
      entries.delete(name);
      return stage;
    },
    /** Adds an entry to a list in the settings. */
    set(key: string, entry: object) {
      (settings[key] ??= []).push(entry);
      return stage;
    },
    unset(key: string) {
      delete settings[key];
      return stage;
    },

    /** Commits and renders, and gives the render's errors. Nothing reaches the cluster. */
    async render() {
      fleet.settings(settings).cluster(NAME, [...entries.values()], { labels: stage.labels });
      return (await fleet.commit().render()).errors;
    },
    get expectation() {
      return fleet.rendered.expectation(NAME);
    },
    filesOf(module: string) {
      const folder = moduleFolder(fleet.entry(NAME, module));
      return [...APPLIED_FILES, MARKER_FILE]
        .map((file) => join(folder, file))
        .filter((path) => existsSync(join(fleet.out, path)));
    },
    /** Applies what has changed: `base`, `state` (the Kyma CR) and modules by name, by default all. */
    async sync(...only: string[]) {
      const { base, modules } = stage.expectation;
      const parts = [
        ['base', [join(baseFolder(base), BASE_FILE)], base],
        ['state', [statePath(NAME)], digestOf(stage.expectation)],
        ...modules.map((module) => [module.name, stage.filesOf(module.name), moduleFolder(module)]),
      ].filter(([part, , version]) => (only.length === 0 || only.includes(part)) && applied.get(part) !== version);
      if (parts.length > 0) await apply(parts.flatMap(([, paths]) => paths));
      for (const [part, , version] of parts) applied.set(part, version);
    },
    async deliver() {
      const errors = await stage.render();
      if (errors.length > 0) throw new Error(JSON.stringify(errors, null, 2));
      await stage.sync();
    },

    /** Installs a sample module with its operator, and waits for Ready. */
    async install(name: string, change?: (module) => unknown, entry = {}) {
      const kinds = ['configs', 'widgets', 'gadgets'].map((plural) => ({
        apiVersion: `${name}.example.com/v1`,
        plural,
      }));
      const operator = startOperator(cluster, kinds, { deployment: name });
      await stage.publish(name, '1.0.0', change).list(name, entry).deliver();
      await stage.until(name, 'Ready');
      return operator;
    },

    report: () => kymaReport(cluster),
    /** Waits for the answer to the Kyma CR as it now is. A state of `undefined` means that the module has no entry. */
    until: (name: string, state: string | undefined, message = /(?:)/) =>
      eventually(
        async () => {
          const report = await stage.report();
          const module = report.modules.find((candidate) => candidate.name === name);
          if (report.current && module?.state === state && message.test(module?.message ?? '')) return module;
          throw new Error(
            `${name} is not ${state} ${message}: ${JSON.stringify(module)}\n${stage.agent?.output().slice(-3000)}`,
          );
        },
        { timeout: 90_000 },
      ),

    /** Waits until the agent has reconciled once more from start to end, for checks that it does nothing. */
    async settle() {
      for (let round = 0; round < 2; round++) {
        const before = await stage.agent.metric('kyma_gitops_reconcile_duration_seconds_count');
        await cluster.request('PATCH', `${KYMAS}/default`, { metadata: { annotations: { nudge: randomUUID() } } });
        await eventually(async () =>
          expect(await stage.agent.metric('kyma_gitops_reconcile_duration_seconds_count')).toBeGreaterThan(before),
        );
      }
    },
    /** The reason and message of each Event about the Kyma CR. */
    events: async () =>
      (await cluster.request('GET', '/api/v1/namespaces/kyma-system/events')).items.map(
        ({ reason, message }) => `${reason}: ${message}`,
      ),
    /** Whether each path names an object that is not being deleted. */
    intact: async (...paths: string[]) =>
      (await Promise.all(paths.map((path) => stage.get(path)))).map(
        (object) => !!object && !object.metadata.deletionTimestamp,
      ),
    /** The names of the records and grants that a module has. */
    async controlObjects(module: string) {
      const names = await cluster.kubectl([
        'get',
        'configmaps,clusterroles,roles,rolebindings',
        '-A',
        '-o',
        'name',
        '-l',
        'kyma-gitops/control in (record,grant)',
      ]);
      return names.split('\n').filter((name) => name.includes(`-${module}-`));
    },

    /** Gives `undefined` for a 404. */
    get: (path: string) =>
      cluster.request('GET', path).catch((error) => (error.status === 404 ? undefined : Promise.reject(error))),
    /** Creates a user's object of a sample module's kind, and gives its path. */
    async create(module: string, kind: string, name: string, { namespace = 'default', ...metadata } = {}) {
      const collection = pathIn(module, `${kind.toLowerCase()}s`, kind === 'Gadget' ? '' : namespace);
      await cluster.request('POST', collection, {
        apiVersion: `${module}.example.com/v1`,
        kind,
        metadata: { name, ...metadata },
      });
      return `${collection}/${name}`;
    },
    patch: (path: string, patch: object) => cluster.request('PATCH', path, patch),
    delete: (path: string) => cluster.request('DELETE', path),
  };
  await stage.deliver();
  return stage;
}

function pathIn(module: string, plural: string, namespace: string) {
  return `/apis/${module}.example.com/v1${namespace && `/namespaces/${namespace}`}/${plural}`;
}

export const paths = {
  cr: (module: string, name = 'default', namespace = 'kyma-system') =>
    `${pathIn(module, 'configs', namespace)}/${name}`,
  crd: (module: string, plural: string) =>
    `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${plural}.${module}.example.com`,
  deployment: (name: string) => `/apis/apps/v1/namespaces/kyma-system/deployments/${name}`,
  configMap: (name: string, namespace = 'kyma-system') => `/api/v1/namespaces/${namespace}/configmaps/${name}`,
  claims: (namespace = 'kyma-system') => `/api/v1/namespaces/${namespace}/persistentvolumeclaims`,
};
