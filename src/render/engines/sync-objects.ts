import { posix } from 'node:path';
import type { Delivery } from '../../model/delivery.js';
import { sha256 } from '../../record/digest.js';
import type { ModuleExpectation } from '../../record/expectation.js';
import type { KubeObject } from '../../record/object.js';
import { APPLIED_FILES, baseFolder, hubFolder, moduleFolder, stateFolder, syncFolder } from '../layout.js';
import { argo } from './argo.js';
import type { Engine, SyncTarget } from './engine.js';
import { flux } from './flux.js';

const ENGINES: Record<Delivery['engine'], Engine> = { flux, argo };

// Engines put a sync object's name in a label value, which holds 63 characters. A UUID fits the first part whole.
const CLUSTER_PART = 36;
const ROLE_PART = 26;

function shorten(name: string, limit: number): string {
  if (name.length <= limit) return name;
  return `${name.slice(0, limit - 9).replace(/[-.]+$/, '')}-${sha256(name).slice(0, 8)}`;
}

export const shortClusterName = (cluster: string): string => shorten(cluster, CLUSTER_PART);
export const moduleRole = (module: string): string => shorten(`module-${module}`, ROLE_PART);

/** The engine objects of one cluster. Its names may be slots of a stencil. */
export class SyncObjects {
  constructor(
    private readonly delivery: Delivery,
    private readonly cluster: { name: string; shortName: string },
  ) {}

  /** What makes the engine follow the cluster's `sync` folder. An engine in the cluster also finds it in that folder. */
  root(): KubeObject[] {
    const root = this.syncObject({ name: this.nameOf('sync'), path: syncFolder(this.cluster.name), role: 'root' });
    return this.delivery.topology === 'hub' ? [root] : [...this.engine.sources(this.delivery, this.cluster.name), root];
  }

  /** What a user applies once. A hub follows the folder that holds the roots of all its clusters. */
  bootstrap(): KubeObject[] {
    const { topology, engine, hub } = this.delivery;
    if (topology !== 'hub') return this.root();
    const target: SyncTarget = {
      name: shorten(`kyma-${hub}`, 63),
      path: hubFolder(engine, hub),
      role: 'root',
      remoteCluster: undefined,
    };
    return [...this.engine.sources(this.delivery), this.syncObject(target)];
  }

  base(id: string): KubeObject {
    return this.syncObject({ name: this.nameOf('base'), path: baseFolder(id), role: 'base' });
  }

  state(): KubeObject {
    return this.syncObject({
      name: this.nameOf('state'),
      path: stateFolder(this.cluster.name),
      role: 'state',
      after: [this.nameOf('base')],
    });
  }

  module(module: ModuleExpectation): KubeObject {
    const files = module.revision === undefined ? undefined : APPLIED_FILES;
    const name = this.nameOf(moduleRole(module.name));
    // While the Kyma CR still says remove or release, the agent would delete parts of a module that is coming back.
    const after = [this.nameOf('base'), this.nameOf('state')];
    return this.syncObject({ name, path: moduleFolder(module), role: 'module', after, files });
  }

  private get engine(): Engine {
    return ENGINES[this.delivery.engine];
  }

  // In its own cluster an engine needs no cluster name, so that a rename updates its objects in place.
  // On a hub the last dot ends the cluster's name: no role has one.
  private nameOf(role: string): string {
    return this.delivery.topology === 'hub' ? `${this.cluster.shortName}.${role}` : `kyma-${role}`;
  }

  private syncObject(target: SyncTarget): KubeObject {
    const { topology, output } = this.delivery;
    const remoteCluster = topology === 'hub' ? this.cluster.name : undefined;
    return this.engine.syncObject(
      { remoteCluster, ...target, path: posix.join(output.path, target.path) },
      this.delivery,
    );
  }
}
