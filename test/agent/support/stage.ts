import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  APPLIED_FILES,
  BASE_FILE,
  baseFolder,
  MARKER_FILE,
  moduleFolder,
  statePath,
} from '../../../src/output/layout.js';
import { digestOf } from '../../../src/record/digest.js';
import { startCluster } from '../../support/cluster.js';
import { eventually } from '../../support/eventually.js';
import { TestFleet } from '../../support/fleet.js';
import { kymaReport, startAgent } from './agent-process.js';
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
  const settings: Record<string, object[]> = {};
  const applied = new Map<string, string>();
  const workloads = startWorkloads(cluster);

  /** A real engine retries too: a CRD takes a moment to be served. */
  const apply = (paths: string[]) =>
    eventually(
      () => {
        const files = paths.flatMap((path) => ['-f', join(fleet.out, path)]);
        return cluster.kubectl([
          'apply',
          '--server-side',
          '--force-conflicts',
          '--validate=false',
          '--field-manager=engine',
          ...files,
        ]);
      },
      { timeout: 20_000 },
    );

  const stage = {
    cluster,
    fleet,
    workloads,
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
        { timeout: 60_000 },
      ),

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
