import { Construct } from 'constructs';
import { KymaSpec, KymaStatus } from '../model/kyma-schema.js';
import { KYMA_GROUP } from '../record/names.js';
import { addObjects } from './constructs.js';

/** Upstream's fields. The module list is atomic here, so that applying the spec also reverts an added entry. */
export class KymaCrd extends Construct {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const version = {
      name: 'v1beta2',
      served: true,
      storage: true,
      subresources: { status: {} },
      additionalPrinterColumns: [
        { name: 'State', type: 'string', jsonPath: '.status.state' },
        { name: 'Channel', type: 'string', jsonPath: '.spec.channel' },
        { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
      ],
      schema: { openAPIV3Schema: structural({ type: 'object', properties: { spec: KymaSpec, status: KymaStatus } }) },
    };
    addObjects(this, [
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `kymas.${KYMA_GROUP}` },
        spec: {
          group: KYMA_GROUP,
          scope: 'Namespaced',
          names: { kind: 'Kyma', listKind: 'KymaList', plural: 'kymas', singular: 'kyma' },
          versions: [version],
        },
      },
    ]);
  }
}

// A CRD's schema is closed by itself, and refuses to be told so.
function structural(schema: object): unknown {
  const json = JSON.stringify(schema, (key, value: unknown) =>
    key === 'additionalProperties' || key === 'patternHint' ? undefined : value,
  );
  return JSON.parse(json);
}
