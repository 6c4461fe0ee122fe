import { applyRank } from '../manifest/prepare.js';
import { stampedDigest } from '../manifest/stamp.js';
import { append, Memo } from '../memo/memo.js';
import { type ComponentDescriptor, imageOf, type Resource } from '../ocm/descriptor.js';
import { fail, type Problem, ProblemError } from '../problem/problem.js';
import { suggest } from '../problem/suggest.js';
import type { Expectation, Intent, ModuleExpectation } from '../record/expectation.js';
import type { KubeObject } from '../record/object.js';
import { BASE_FILE, baseFolder, DESCRIPTOR_FILE, descriptorPath, moduleFolder } from '../render/layout.js';
import { folderTree } from '../source/folder-tree.js';
import type { Tree } from '../source/tree.js';
import { isEmpty, readOutput, type RenderedOutput } from './previous.js';
import { readRenderedDescriptor, readRevision, requireRendered } from './read-revision.js';

export interface RenderedModule {
  cluster: string;
  module: string;
  version: string | null;
  channel: string | null;
  intent: Intent;
  /** Why it is held, or why its cluster keeps its last output. */
  message: string;
}

export interface ComponentResource extends Resource {
  component: string;
}

export interface ImageUse {
  image: string;
  clusters: string[];
}

/** Answers questions from rendered output alone. */
export class RenderedFleet {
  private readonly output: RenderedOutput;
  private readonly descriptors = new Memo<string, ComponentDescriptor>();

  /** Takes the output's folder. */
  constructor(out: string | Tree) {
    this.output = readOutput(typeof out === 'string' ? folderTree(out) : out);
    if (isEmpty(this.output)) {
      fail(
        'no-output',
        `${typeof out === 'string' ? out : 'The output'} has no rendered cluster. Run \`kyma-gitops render\`, or name another folder with --out.`,
      );
    }
  }

  get clusters(): string[] {
    return [...this.output.clusters.keys()];
  }

  /** Clusters with damaged files, which answers about the whole fleet leave out. */
  get problems(): Problem[] {
    return [...this.output.damaged.values()].flat();
  }

  expectation(cluster: string): Expectation {
    const problems = this.output.damaged.get(cluster);
    if (problems) throw new ProblemError(...problems);
    const memory = this.output.clusters.get(cluster);
    return (
      memory?.expectation ??
      fail('unknown-cluster', `No cluster ${JSON.stringify(cluster)} is rendered. ${suggest(cluster, this.clusters)}`)
    );
  }

  modules(only?: string): RenderedModule[] {
    return (only === undefined ? this.clusters : [only]).flatMap((cluster) => {
      const { modules, notice, paused } = this.expectation(cluster);
      const clusterMessage = notice?.message ?? (paused && 'The cluster is labelled skip-reconciliation.');
      return modules.map(({ name, version = null, channel = null, intent, message }) => ({
        cluster,
        module: name,
        version,
        channel,
        intent,
        message: [clusterMessage, message].filter(Boolean).join('\n'),
      }));
    });
  }

  /** The modules' own objects in apply order, with their Namespaces as the cluster's base has them. */
  manifests(cluster: string, module?: string): KubeObject[] {
    const { tree } = this.output;
    const revisions = this.applied(cluster, module).map(({ name, revision }) => readRevision(tree, name, revision));
    const names = new Set(revisions.flatMap(({ namespaces }) => namespaces.map(({ metadata }) => metadata.name)));
    const base =
      names.size === 0 ? [] : requireRendered(tree, `${baseFolder(this.expectation(cluster).base)}/${BASE_FILE}`);
    const namespaces = base.filter(({ kind, metadata }) => kind === 'Namespace' && names.has(metadata.name));
    const distinct = new Map(
      revisions.flatMap(({ objects }) => objects).map((object) => [stampedDigest(object), object]),
    );
    return [...namespaces, ...distinct.values()].sort((a, b) => applyRank(a) - applyRank(b));
  }

  /** The resources of the cluster's own component, then those of its modules. */
  resources(cluster: string): ComponentResource[] {
    const paths = [descriptorPath(cluster), ...this.moduleDescriptors(cluster)];
    return paths.flatMap((path) => {
      const { name, resources } = this.descriptorAt(path).component;
      return resources.map((resource) => ({ ...resource, component: name }));
    });
  }

  images(): ImageUse[] {
    const uses = new Map<string, string[]>();
    const imagesAt = (path: string): string[] =>
      this.descriptorAt(path).component.resources.flatMap((resource) => imageOf(resource) ?? []);
    // A cluster's own descriptor names only the agent's image, which its base determines.
    const baseImages = new Memo<string, string[]>();
    for (const cluster of this.clusters) {
      const own = baseImages.get(this.expectation(cluster).base, () => imagesAt(descriptorPath(cluster)));
      for (const image of new Set([...own, ...this.moduleDescriptors(cluster).flatMap(imagesAt)]))
        append(uses, image, cluster);
    }
    return [...uses].sort(([a], [b]) => (a < b ? -1 : 1)).map(([image, clusters]) => ({ image, clusters }));
  }

  private moduleDescriptors(cluster: string): string[] {
    return this.applied(cluster).map((module) => `${moduleFolder(module)}/${DESCRIPTOR_FILE}`);
  }

  private descriptorAt(path: string): ComponentDescriptor {
    return this.descriptors.get(path, () => readRenderedDescriptor(this.output.tree, path));
  }

  private applied(cluster: string, only?: string): (ModuleExpectation & { revision: string })[] {
    const { modules } = this.expectation(cluster);
    if (only !== undefined && !modules.some(({ name }) => name === only)) {
      fail(
        'unknown-module',
        `${cluster} has no module ${JSON.stringify(only)}. ${suggest(
          only,
          modules.map(({ name }) => name),
        )}`,
      );
    }
    return modules.flatMap(({ revision, ...module }) =>
      revision && (only ?? module.name) === module.name ? [{ ...module, revision }] : [],
    );
  }
}
