import { flowText, styleOf } from '../edit/style.js';
import { SETTINGS_FILE, SettingsDocument } from '../model/settings/settings.js';
import { ProblemError, problemsOf } from '../problem/problem.js';
import { redactUrls } from '../problem/redact.js';
import { validate } from '../schema/validate.js';
import { readYaml } from '../yaml/read.js';
import { ownRegistry } from './hosting.js';
import { ownPackage } from './packed-copy.js';

export const PLACEHOLDER_URL = 'https://git.example.com/platform/fleet.git';
export const PLACEHOLDER_REGISTRY = 'registry.example.com';
export const SCHEMA_FOLDER = '.kyma-gitops/schemas';

export interface SettingsChoices {
  url?: string;
  engine?: 'flux' | 'argo';
  topology?: 'per-cluster' | 'hub';
  agentImage?: string;
  gitSecret?: string;
  pullSecret?: string;
}

const scalar = (text: string): string => flowText(text, styleOf('', false));

/** A new `kyma-gitops.yaml`. Throws if a choice is invalid. `schemas` is the way from it to the editor schemas. */
export function settingsText(choices: SettingsChoices = {}, schemas = SCHEMA_FOLDER): string {
  const { url = PLACEHOLDER_URL, engine = 'flux', topology = 'per-cluster', gitSecret, pullSecret } = choices;
  const image =
    choices.agentImage ?? `${ownRegistry(url) ?? PLACEHOLDER_REGISTRY}/kyma-gitops-agent:${ownPackage.version}`;
  const flux = `
# For a private repository: the Secret in flux-system with which Flux reads it.
${gitSecret === undefined ? '# flux: { gitSecret: fleet-git }' : `flux:\n  gitSecret: ${scalar(gitSecret)}`}
`;
  const text = `# yaml-language-server: $schema=${schemas}/Settings.json
engine: ${scalar(engine)} # flux or argo
topology: ${scalar(topology)} # per-cluster, or hub for one engine that serves many clusters

# Where the CI job pushes the output, and where the clusters read it.
output:
  url: ${scalar(url)}
  branch: rendered
${engine === 'flux' || gitSecret !== undefined ? flux : ''}
agent:
  # The CI job builds and pushes this image, if its tag does not exist yet.
  image: ${scalar(image)}
  # For a private registry: the pull Secret in each cluster's namespace kyma-gitops.
  ${pullSecret === undefined ? '# imagePullSecrets: [agent-pull]' : `imagePullSecrets:\n    - ${scalar(pullSecret)}`}
`;
  try {
    for (const document of readYaml({ file: SETTINGS_FILE, text })) validate(SettingsDocument, document);
  } catch (error) {
    // There is no such file to point into.
    throw new ProblemError(...problemsOf(error).map(({ code, message }) => ({ code, message: redactUrls(message) })));
  }
  return text;
}
