import { type Static, type TObject, type TSchema, Type } from '@sinclair/typebox';
import { REGISTRY_PREFIX_PATTERN } from '../../ocm/image-reference.js';
import {
  closed,
  DnsLabel,
  DnsName,
  flag,
  FreeObject,
  LabelMap,
  LabelSelector,
  optional,
  text,
  Version,
} from '../../schema/schema.js';

const registryPrefix = (description: string): ReturnType<typeof Type.String> =>
  Type.String({
    description,
    maxLength: 255,
    pattern: REGISTRY_PREFIX_PATTERN,
    patternHint: 'a registry and an optional path, without https:// or a tag, such as mirror.example.com/kyma',
  });

const described = <T extends TSchema>(schema: T, description: string): T => ({ ...schema, description });

const pullSecret = optional(described(DnsName, "The pull Secret's name, in each workload's namespace"));

const Mirror = closed({
  from: registryPrefix('The start of the image names to replace; the longest match wins'),
  to: registryPrefix('What replaces it'),
  pullSecret,
  selector: optional(LabelSelector),
});

const TrustRule = closed({
  keys: optional(Type.Array(text('A PEM file with an RSA public key'), { minItems: 1 })),
  authorities: optional(
    Type.Array(
      closed({
        ca: text('A PEM file with the approved root certificates'),
        subject: text("What the signer's certificate must name, such as CN=release,O=Example"),
        allowExpired: optional(flag('Accept certificates that have expired, as the ocm CLI does')),
      }),
      { minItems: 1 },
    ),
  ),
  components: optional(
    Type.Array(text('A component name, or its first segments'), { minItems: 1, description: 'Default: all' }),
  ),
  except: optional(Type.Array(text('A component name, or its first segments, that this rule leaves out'))),
  selector: optional(LabelSelector),
});

const LandscapeComponent = closed({
  name: described(DnsLabel, 'The component is kyma-project.io/kcp/<name>'),
  version: Version,
  managed: optional(flag('False hands it over: it stays in the landscape, and nothing updates or deletes it')),
  namespace: optional(described(DnsLabel, 'For its objects that name none. Default: kcp-system')),
  values: optional(described(FreeObject, "Values for its Helm chart, or its ConfigData's configuration")),
});

const Landscape = closed({
  name: DnsLabel,
  labels: optional(LabelMap),
  registry: text('The OCM repository of its components: a registry and path, or ./ and the path of a CTF archive'),
  pullSecret,
  components: Type.Array(LandscapeComponent),
});

const HelmSettings = closed({
  kubeVersion: optional(described(Version, 'The Kubernetes version that charts see. Default: 1.34.0')),
  apiVersions: optional(Type.Array(text('An API that charts may count on, such as monitoring.coreos.com/v1'))),
});

export const ocmSettings = {
  helm: optional(HelmSettings),
  mirrors: optional(Type.Array(Mirror, { description: 'Registries that serve images in place of others' })),
  ocmRepository: optional(
    text("Where modules' OCM components are: a registry and path, or ./ and the path of a CTF archive"),
  ),
  trust: optional(
    Type.Array(TrustRule, { description: 'Who must have signed a component. Every matching rule holds' }),
  ),
  landscapes: optional(Type.Array(Landscape, { description: 'Control planes, and the KCP components of each' })),
};

export type OcmSettings = Static<TObject<typeof ocmSettings>>;
export type HelmSettings = Static<typeof HelmSettings>;
export type TrustRule = Static<typeof TrustRule>;
export type Landscape = Static<typeof Landscape>;
