import { type SettingsChoices, settingsText } from '../../init/settings-text.js';
import { writeYaml } from '../../yaml/write.js';
import { withoutCredentials } from './credentials.js';

const SIDE_BY_SIDE = `
# lifecycle-manager reads the Kyma CR "default" and maintains the CRD, so these leave both alone.
kyma:
  name: gitops
  installCRD: false
`;

/** A new `kyma-gitops.yaml`. `repositories` are those that the control plane's Manifests name. */
export function importedSettings(choices: SettingsChoices, repositories: ReadonlySet<string>): string {
  const nameOf = (url: string): string | undefined =>
    withoutCredentials<string | undefined>(url, () => {})?.replace(/^\w+:\/\/|\/component-descriptors\/?$/g, '');
  const [ocmRepository, other] = new Set([...repositories].map(nameOf));
  const source = `\n# Where lifecycle-manager gets its modules.\n${writeYaml({ ocmRepository })}`;
  return settingsText(choices) + SIDE_BY_SIDE + (ocmRepository && !other ? source : '');
}
