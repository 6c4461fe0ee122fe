import { type Localization, localizedResource, localizeImage } from '../manifest/localize.js';
import { Memo } from '../memo/memo.js';
import type { Delivery } from '../model/delivery.js';
import type { KymaSpec } from '../model/kyma-schema.js';
import { clusterComponentName, clusterDescriptor } from '../ocm/resource-list.js';
import { digestOf } from '../record/digest.js';
import { EXPECTATION_FORMAT, type ModuleExpectation } from '../record/expectation.js';
import { HEADER } from '../record/names.js';
import type { KubeObject } from '../record/object.js';
import type { RenderPlan } from '../resolve/cluster-plan.js';
import { writeYamlStream } from '../yaml/write.js';
import { addObjects, synthesize } from './constructs.js';
import { shortClusterName, SyncObjects } from './engines/sync-objects.js';
import { withExpectation } from './expectation-block.js';
import { kymaResource, specInCluster } from './kyma-resource.js';
import {
  descriptorPath,
  type FileContent,
  hubEntryPath,
  hubFolder,
  moduleFolder,
  statePath,
  syncPath,
} from './layout.js';
import type { Revision } from './revision.js';
import { slot, slotIn, type Stencil, stencil } from './stencil.js';
import { chartFile, yamlFile } from './yaml-file.js';

/** What clusters with the same revisions and markers share. */
export interface ClusterContent {
  base: string;
  /** The objects of the sync file. */
  sync: Stencil[];
  descriptor: (cluster: string) => string;
}

interface SlottedSpec {
  withSlots: KymaSpec;
  values: string[];
  /** Equal for specs that differ only in their values. */
  shape: string;
  digest: string;
}

/** Writes the files of clusters that share their delivery settings and mirrors. */
export class ClusterFiles {
  private readonly sync: SyncObjects;
  private readonly stencils = new Memo<string, Stencil>();
  private readonly specs = new Memo<string, SlottedSpec>();

  constructor(
    private readonly delivery: Delivery,
    private readonly localization: Localization,
  ) {
    this.sync = new SyncObjects(delivery, { name: slot(0), shortName: slot(1) });
  }

  contentOf(base: string, modules: readonly ModuleExpectation[], revisions: readonly Revision[]): ClusterContent {
    const sync = [
      ...(this.delivery.topology === 'hub' ? [] : [this.root()]),
      this.syncStencil(`base ${base}`, () => [this.sync.base(base)]),
      this.syncStencil('state', () => [this.sync.state()]),
      ...modules.map((module) => this.syncStencil(moduleFolder(module), () => [this.sync.module(module)])),
    ];
    return { base, sync, descriptor: this.descriptor(revisions) };
  }

  /** The Kyma CR comes first: it is the cluster's memory, from which the next run can rebuild the rest. */
  of(plan: RenderPlan, content: ClusterContent): [path: string, content: FileContent][] {
    const { name, cluster } = plan;
    const { topology, engine, hub } = this.delivery;
    const sync = (): string => syncFile(name, content.sync);
    const files: [string, FileContent][] = [
      [statePath(name), () => this.state(plan, content)],
      [syncPath(name), sync],
      [descriptorPath(name), () => content.descriptor(name)],
    ];
    if (topology === 'hub')
      files.push([hubEntryPath(hubFolder(engine, hub), name), () => syncFile(name, [this.root()])]);
    // The engine still reads the old folder, and finds there the root that sends it to the new one.
    else if (cluster.renamedFrom !== undefined) files.push([syncPath(cluster.renamedFrom), sync]);
    return files;
  }

  private root(): Stencil {
    return this.syncStencil('root', () => this.sync.root());
  }

  private syncStencil(key: string, objects: () => KubeObject[]): Stencil {
    return this.stencils.get(key, () => stencil(writeYamlStream(synthesize((chart) => addObjects(chart, objects())))));
  }

  private state({ cluster, decisions, paused }: RenderPlan, { base }: ClusterContent): string {
    const given = specInCluster(cluster);
    const spec = this.specs.get(JSON.stringify(given), () => slotted(given));
    const keys = Object.keys(cluster.labels);
    const fill = this.stencils.get(`${spec.shape} ${keys.join()}`, () => {
      const labels = Object.fromEntries(keys.map((key, index) => [key, slot(spec.values.length + index)]));
      const kyma = kymaResource(this.delivery.kyma.name, labels, spec.withSlots);
      return stencil(chartFile((chart) => addObjects(chart, [kyma])));
    });
    return withExpectation(fill(spec.values.concat(Object.values(cluster.labels))), {
      format: EXPECTATION_FORMAT,
      base,
      specDigest: spec.digest,
      paused,
      modules: decisions.map(({ next }) => next),
    });
  }

  private descriptor(revisions: readonly Revision[]): ClusterContent['descriptor'] {
    const { image } = this.delivery.agent;
    const fill = this.stencils.get(
      `descriptor ${revisions.map(({ module, component }) => `${module} ${component}`).join()}`,
      () => {
        const descriptor = clusterDescriptor({
          name: slot(0),
          version: slot(1),
          modules: revisions.map(({ module, component }, index) => ({
            name: module,
            component,
            version: slot(2 + index),
          })),
          images: [localizeImage(image, this.localization)],
          declared: [localizedResource(image, this.localization)],
        });
        return stencil(yamlFile([descriptor]));
      },
    );
    // OCM takes a name and a version to mean one content.
    const digest = digestOf([revisions.map(({ id }) => id).join(), localizeImage(image, this.localization)]);
    const versions = [`0.0.0-r${digest}`, ...revisions.map(({ version }) => version)];
    return (cluster) => fill([clusterComponentName(cluster), ...versions]);
  }
}

function syncFile(cluster: string, objects: readonly Stencil[]): string {
  const names = [cluster, shortClusterName(cluster)];
  return HEADER + objects.map((fill) => fill(names)).join('---\n');
}

function slotted(spec: KymaSpec): SlottedSpec {
  const values: string[] = [];
  const withSlots = {
    ...spec,
    channel: slotIn(values, spec.channel),
    modules: spec.modules?.map((entry) => ({ ...entry, name: slotIn(values, entry.name) })),
  };
  return { withSlots, values, shape: JSON.stringify(withSlots), digest: digestOf(spec) };
}
