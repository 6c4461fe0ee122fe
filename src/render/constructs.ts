import { ApiObject, App, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { KubeObject } from '../record/object.js';

/** An object that synthesises exactly as given. `ApiObject` drops nulls, and throws on a key named `constructor`. */
export class VerbatimObject extends ApiObject {
  constructor(
    scope: Construct,
    id: string,
    private readonly body: KubeObject,
  ) {
    super(scope, id, { apiVersion: body.apiVersion, kind: body.kind, metadata: { name: body.metadata.name } });
  }

  override toJson(): KubeObject {
    return this.body;
  }
}

export function addObjects(scope: Construct, objects: readonly KubeObject[]): void {
  for (const object of objects) new VerbatimObject(scope, String(scope.node.children.length), object);
}

/** Each chart gets an App of its own: `Chart.toJson` walks its whole App, so sharing one takes quadratic time. */
export function synthesize(build: (chart: Chart) => unknown): KubeObject[] {
  const chart = new Chart(new App(), 'chart');
  build(chart);
  return chart.toJson() as KubeObject[];
}
