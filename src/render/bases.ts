import { type Localization, localizeImage, pullSecretsFor } from '../manifest/localize.js';
import { guard } from '../manifest/stamp.js';
import { Memo } from '../memo/memo.js';
import type { Delivery } from '../model/delivery.js';
import { canonicalJson, digestOf } from '../record/digest.js';
import { HEADER } from '../record/names.js';
import type { KubeObject } from '../record/object.js';
import { locate } from '../yaml/origin.js';
import { writeYamlStream } from '../yaml/write.js';
import { synthesize } from './constructs.js';
import { KymaBase } from './kyma-base.js';
import { mergeNamespaces } from './namespaces.js';
import type { Revision } from './revision.js';

export interface Base {
  id: string;
  text: string;
  /** All but its Namespaces. */
  objects: KubeObject[];
}

/** Builds each distinct base once. Bases differ mostly in their Namespaces, so the rest is shared too. */
export class Bases {
  private readonly bases = new Memo<string, Base>();
  private readonly fixedParts = new Memo<string, Omit<Base, 'id'>>();

  get({ agent, kyma }: Delivery, localization: Localization, revisions: readonly Revision[]): Base {
    const shipping = revisions.filter(({ namespaces }) => namespaces.length > 0);
    const fixedKey = canonicalJson([agent, kyma, localization]);
    return this.bases.get(fixedKey + shipping.map(({ id }) => id).join(), () => {
      const fixed = this.fixedParts.get(fixedKey, () => {
        const imagePullSecrets = [
          ...new Set([...(agent.imagePullSecrets ?? []), ...pullSecretsFor(agent.image, localization)]),
        ];
        const props = {
          ...agent,
          image: localizeImage(agent.image, localization),
          imagePullSecrets,
          kymaName: kyma.name,
          installCRD: kyma.installCRD,
          namespaces: [],
        };
        const objects = synthesize((chart) => new KymaBase(chart, 'base', props)).map(guard);
        return { objects, text: writeYamlStream(objects) };
      });
      const text = `${HEADER}${writeYamlStream(namespacesOf(shipping).map(guard))}---\n${fixed.text}`;
      return { id: digestOf(text), text, objects: fixed.objects };
    });
  }
}

/** The Namespaces of a cluster that runs these revisions. */
export function namespacesOf(revisions: readonly Revision[]): KubeObject[] {
  return mergeNamespaces(
    revisions.flatMap(({ module, namespaces, built }) =>
      namespaces.map((object) => ({ object, module, position: built && (() => locate(built.origin)) })),
    ),
  );
}
