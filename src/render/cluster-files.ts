import { type Localization, localizedResource, localizeImage } from '../manifest/localize.js';
import type { Delivery } from '../model/delivery.js';
import { Memo } from '../model/memo.js';
import { clusterComponentName, clusterDescriptor } from '../ocm/resource-list.js';
import { withExpectation } from '../output/expectation-block.js';
import {
  descriptorPath,
  HEADER,
  hubEntryPath,
  hubFolder,
  moduleFolder,
  statePath,
  syncPath,
} from '../output/layout.js';
import { digestOf } from '../record/digest.js';
import { type Expectation, EXPECTATION_FORMAT } from '../record/expectation.js';
import type { KubeObject } from '../record/object.js';
import type { RenderPlan } from '../resolve/cluster-plan.js';
import { writeYamlStream } from '../yaml/write.js';
import { addObjects, synthesize } from './constructs.js';
import { shortClusterName, SyncObjects } from './engines/sync-objects.js';
import { kymaResource, specInCluster } from './kyma-resource.js';
import type { Revision } from './revision.js';
import { slot, type Stencil, stencil } from './stencil.js';
import { chartFile, yamlFile } from './yaml-file.js';

export interface ClusterContent {
  base: string;
  revisions: readonly Revision[];
}

/** Writes the files of clusters that share their delivery settings and mirrors. */
export class ClusterFiles {
  private readonly sync: SyncObjects;
  private readonly stencils = new Memo<string, Stencil>();
  private readonly specDigests = new Memo<string, string>();

  constructor(
    private readonly delivery: Delivery,
    private readonly localization: Localization,
  ) {
    this.sync = new SyncObjects(delivery, { name: slot('name'), shortName: slot('shortName') });
  }

  /** The Kyma CR comes first: it is the cluster's memory, from which the next run can rebuild the rest. */
  of(plan: RenderPlan, content: ClusterContent): [path: string, text: string][] {
    const { name, cluster, decisions } = plan;
    const { topology, engine, hub } = this.delivery;
    const shortName = shortClusterName(name);
    const part = (key: string, objects: () => KubeObject[]): string =>
      this.stencils.get(key, () => stencil(writeYamlStream(synthesize((chart) => addObjects(chart, objects())))))(
        (wanted) => (wanted === 'name' ? name : shortName),
      );

    const root = part('root', () => this.sync.root());
    const children = [
      part(`base ${content.base}`, () => [this.sync.base(content.base)]),
      part('state', () => [this.sync.state()]),
      ...decisions.map(({ next }) => part(moduleFolder(next), () => [this.sync.module(next)])),
    ];
    const sync = HEADER + (topology === 'hub' ? children : [root, ...children]).join('---\n');
    const files: [string, string][] = [
      [statePath(name), this.state(plan, content)],
      [syncPath(name), sync],
      [descriptorPath(name), this.descriptor(name, content)],
    ];
    if (topology === 'hub') files.push([hubEntryPath(hubFolder(engine, hub), name), HEADER + root]);
    // The engine still reads the old folder, and finds there the root that sends it to the new one.
    else if (cluster.renamedFrom !== undefined) files.push([syncPath(cluster.renamedFrom), sync]);
    return files;
  }

  private state({ cluster, decisions, paused }: RenderPlan, { base }: ClusterContent): string {
    const spec = specInCluster(cluster);
    const specKey = JSON.stringify(spec);
    const labelKeys = Object.keys(cluster.labels);
    const fill = this.stencils.get(`kyma ${labelKeys.join()} ${specKey}`, () => {
      const labels = Object.fromEntries(labelKeys.map((key) => [key, slot(key)]));
      return stencil(chartFile((chart) => addObjects(chart, [kymaResource(this.delivery.kyma.name, labels, spec)])));
    });
    const expectation: Expectation = {
      format: EXPECTATION_FORMAT,
      base,
      specDigest: this.specDigests.get(specKey, () => digestOf(spec)),
      paused,
      modules: decisions.map(({ next }) => next),
    };
    return withExpectation(
      fill((key) => cluster.labels[key] ?? ''),
      expectation,
    );
  }

  private descriptor(cluster: string, { revisions }: ClusterContent): string {
    const ids = revisions.map(({ id }) => id);
    const fill = this.stencils.get(`descriptor ${ids.join()}`, () => {
      const { image } = this.delivery.agent;
      const images = [localizeImage(image, this.localization)];
      const descriptor = clusterDescriptor({
        name: slot('component'),
        // OCM takes a name and a version to mean one content.
        version: `0.0.0-r${digestOf([ids, images])}`,
        modules: revisions.map(({ module, component, version }) => ({ name: module, component, version })),
        images,
        declared: [localizedResource(image, this.localization)],
      });
      return stencil(yamlFile([descriptor]));
    });
    return fill(() => clusterComponentName(cluster));
  }
}
