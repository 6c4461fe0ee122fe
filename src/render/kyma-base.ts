import { Construct } from 'constructs';
import type { KubeObject } from '../record/object.js';
import { KymaAgent, type KymaAgentProps } from './base/agent.js';
import { addObjects } from './constructs.js';
import { KymaCrd } from './kyma-crd.js';
import { mergeNamespaces } from './namespaces.js';

export interface KymaBaseProps extends KymaAgentProps {
  /** With false, the Kyma CRD is left to whoever installed it. */
  installCRD?: boolean;
  /** In place of `kyma-system` and `kyma-gitops` alone. */
  namespaces?: KubeObject[];
}

/** What a cluster needs before any module: namespaces, the Kyma CRD and the agent. */
export class KymaBase extends Construct {
  constructor(
    scope: Construct,
    id: string,
    { installCRD = true, namespaces = mergeNamespaces([]), ...agent }: KymaBaseProps,
  ) {
    super(scope, id);
    addObjects(this, namespaces);
    if (installCRD) new KymaCrd(this, 'crd');
    new KymaAgent(this, 'agent', agent);
  }
}
