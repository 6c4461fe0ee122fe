import { Construct } from 'constructs';
import { readObjects, requireObjects } from '../manifest/objects.js';
import { guard } from '../manifest/stamp.js';
import { defaultComponentName } from '../model/template.js';
import type { KubeObject } from '../record/object.js';
import { addObjects, synthesize } from './constructs.js';
import { RevisionControl } from './control/control.js';
import { buildRevision } from './revision.js';

export interface KymaModuleProps {
  name: string;
  version: string;
  /** The module's objects, as YAML text. */
  manifest: string;
  /** Recorded for the agent to create. It is not among the construct's objects. */
  defaultCR?: KubeObject;
  /** Secrets with data that the manifest may have, by name or as namespace/name. */
  allowSecrets?: string[];
}

/** One revision of a module as the renderer ships it: its objects, checked and stamped, with its record and grant. */
export class KymaModule extends Construct {
  /** `<version>-<hash>` */
  readonly revision: string;

  constructor(scope: Construct, id: string, { name, version, manifest, defaultCR, allowSecrets }: KymaModuleProps) {
    super(scope, id);
    const source = { file: this.node.path, text: manifest };
    const origin = { source, document: 0, path: [] };
    const revision = buildRevision(
      {
        module: name,
        version,
        name: `${name}-${version}`,
        component: defaultComponentName(name),
        associatedResources: [],
        origin,
      },
      { documents: requireObjects(readObjects(source), source.file), defaultCR, declared: [] },
      { allowSecrets },
    );
    this.revision = revision.id;
    const control = synthesize((chart) => new RevisionControl(chart, 'control', revision.built.record));
    addObjects(this, [...revision.namespaces.map(guard), ...revision.objects, ...control.map(guard)]);
  }
}
