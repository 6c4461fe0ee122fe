import type { ModuleContent } from '../manifest/content.js';
import { objectProblems } from '../manifest/object-rules.js';
import { completeModuleCR, kindsOf, type PreparedObjects, prepareObjects } from '../manifest/prepare.js';
import type { Settings } from '../model/settings/settings.js';
import type { Template } from '../model/template.js';
import type { Resource } from '../ocm/descriptor.js';
import { ProblemError } from '../problem/problem.js';
import { digestOf } from '../record/digest.js';
import type { KubeObject } from '../record/object.js';
import type { ModuleRecord } from '../record/record.js';
import { type Origin, within } from '../yaml/origin.js';
import { synthesize } from './constructs.js';
import { RevisionControl } from './control/control.js';
import { describeRevision } from './control/record.js';

/** One version of a module with one set of mirrors and patches, whether just built or read from the output. */
export interface Revision extends PreparedObjects {
  module: string;
  version: string;
  /** `<version>-<hash>`. Other content has another id. */
  id: string;
  component: string;
  defaultCR?: KubeObject;
  /** Set where it was built from the source. Otherwise its files are in the output already. */
  built?: { record: ModuleRecord; declared: Resource[]; origin: Origin };
}

export type BuiltRevision = Revision & Required<Pick<Revision, 'built'>>;

export type RevisionSource = Pick<
  Template,
  'module' | 'version' | 'component' | 'name' | 'namespace' | 'associatedResources' | 'customStateCheck' | 'origin'
>;

export interface RevisionOptions extends Pick<Settings, 'kinds' | 'allowSecrets'> {
  /** The CRs that the settings put in the default CR's place. */
  extraCRs?: KubeObject[];
}

export function buildRevision(
  template: RevisionSource,
  content: ModuleContent,
  options: RevisionOptions,
): BuiltRevision {
  const { module, version, component, origin } = template;
  const { allowSecrets = [], extraCRs = [] } = options;
  const kinds = kindsOf(
    content.documents.map(({ object }) => object),
    options,
  );
  const prepared = prepareObjects(content.documents, kinds, allowSecrets, content.namespace);
  const defaultCR = content.defaultCR && completeModuleCR(content.defaultCR, kinds);
  const problems = defaultCR
    ? objectProblems({ object: defaultCR, origin: within(origin, 'spec', 'data') }, allowSecrets)
    : [];
  if (problems.length > 0) throw new ProblemError(...problems);

  const inventory = describeRevision({
    ...template,
    template: { name: template.name, namespace: template.namespace },
    objects: prepared.objects,
    defaultCR,
    extraCRs: extraCRs.map((cr) => completeModuleCR(cr, kinds)),
    kinds,
  });
  // The record has each object's digest, and is immutable in the cluster: whatever changes it must change the id.
  const control = synthesize((chart) => new RevisionControl(chart, 'control', { ...inventory, revision: version }));
  const id = `${version}-${digestOf([control, prepared.namespaces, content.declared])}`;
  const built = { record: { ...inventory, revision: id }, declared: content.declared, origin };
  return { ...prepared, module, version, id, component, defaultCR, built };
}
