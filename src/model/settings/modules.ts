import { type Static, Type } from '@sinclair/typebox';
import { closed, DnsLabel, flag, LabelSelector, oneOf, optional, text, Version } from '../../schema/schema.js';

const target = { module: DnsLabel, selector: optional(LabelSelector) };

const Removal = closed({
  ...target,
  deleteVolumes: optional(flag("The module's volume claims do not block its removal.")),
  upgrade: optional(flag('Pause the removal, and keep upgrading the operator meanwhile.')),
  reason: optional(text('For the reviewer.')),
});
export type Removal = Static<typeof Removal>;

const Risk = oneOf(['downgrade', 'immutable-field', 'crd-version', 'lost-object']);
export type Risk = Static<typeof Risk>;

export const moduleSettings = {
  removals: optional(Type.Array(Removal, { description: 'Approves removals that would be held.' })),
  accept: optional(
    Type.Array(
      closed({ ...target, version: Version, risks: Type.Array(Risk), reason: optional(text('For the reviewer.')) }),
      {
        description: 'Lets a move to one version through, although it would be held.',
      },
    ),
  ),
  exemptions: optional(
    Type.Array(closed({ ...target, kind: optional(text('Only this kind.')), objects: LabelSelector }), {
      description: "Objects, picked by their labels, that do not block the module's removal.",
    }),
  ),
  kinds: optional(
    Type.Array(
      closed({ group: Type.String(), kind: text('As in manifests.'), plural: DnsLabel, namespaced: Type.Boolean() }),
      {
        description: "Kinds from other modules' CRDs whose plural or scope cannot be told from their name.",
      },
    ),
  ),
  allowSecrets: optional(
    Type.Array(text('A name, or namespace/name.'), { description: 'Secrets with data that may go into the output.' }),
  ),
};
