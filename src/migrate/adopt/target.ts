import type { KubeClient, LiveObject } from '../../kube/client.js';
import { requireRendered } from '../../output/read-revision.js';
import { RenderedFleet } from '../../output/rendered-fleet.js';
import { fail } from '../../problem/problem.js';
import { suggest } from '../../problem/suggest.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import { CLUSTER_KEY, KYMA_GROUP, KYMA_NAMESPACE } from '../../record/names.js';
import { statePath, syncPath } from '../../render/layout.js';
import { folderTree } from '../../source/folder-tree.js';
import { ENGINE_MANAGERS } from './installers.js';

/** One cluster, as the rendered output has it. */
export class Target {
  readonly fleet: RenderedFleet;
  readonly modules: ModuleExpectation[];
  /** The field manager of its engine. */
  readonly engine: string;
  readonly kymaName: string;

  constructor(
    readonly cluster: string,
    readonly out: string,
  ) {
    const tree = folderTree(out);
    this.fleet = new RenderedFleet(out);
    const { modules, notice } = this.fleet.expectation(cluster);
    if (notice)
      fail(
        'stale-output',
        `The last render of ${cluster} kept its old output. Mend this, and render: ${notice.message}`,
      );
    this.modules = modules;
    this.engine = requireRendered(tree, syncPath(cluster)).flatMap(({ kind }) => ENGINE_MANAGERS[kind] ?? [])[0] ?? '';
    this.kymaName = requireRendered(tree, statePath(cluster))[0]?.metadata.name ?? '';
  }

  module(name: string): ModuleExpectation {
    const others = suggest(
      name,
      this.modules.map((module) => module.name),
    );
    return (
      this.modules.find((module) => module.name === name) ??
      fail('unknown-module', `${this.cluster} has no module ${JSON.stringify(name)} in ${this.out}. ${others}`)
    );
  }

  /** The Kyma CRs that somebody else writes. Throws if one of ours says that this is another cluster. */
  async foreignKymas(client: KubeClient): Promise<LiveObject[]> {
    const served = await client.discovery.find(KYMA_GROUP, 'Kyma');
    const kymas = served ? await client.list({ ...served, namespace: KYMA_NAMESPACE }) : [];
    const names = kymas.flatMap(({ metadata }) => metadata.annotations?.[CLUSTER_KEY] ?? []);
    if (names.length > 0 && !names.includes(this.cluster)) {
      fail(
        'wrong-cluster',
        `Context "${client.context}" leads to cluster ${names.join(' and ')}, not ${this.cluster}. Name the right one.`,
      );
    }
    return kymas.filter(({ metadata }) => !metadata.annotations?.[CLUSTER_KEY]);
  }
}
