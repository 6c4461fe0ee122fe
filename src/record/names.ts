export const KYMA_GROUP = 'operator.kyma-project.io';
export const KYMA_API_VERSION = `${KYMA_GROUP}/v1beta2`;
export const KYMA_NAMESPACE = 'kyma-system';
export const AGENT_NAMESPACE = 'kyma-gitops';

/** On the Kyma CR: what git expects of this cluster, as an `Expectation`. */
export const EXPECT_ANNOTATION = 'kyma-gitops/expect';
/** On the Kyma CR as an annotation; to selectors, a label that every cluster has. */
export const CLUSTER_KEY = 'kyma-gitops/cluster';
/** On each module object: the digest of its content as shipped. Without it, an object is not ours to delete. */
export const DIGEST_ANNOTATION = 'kyma-gitops/digest';
/** The API group of this project's own file formats. */
export const OWN_API_GROUP = 'kyma-gitops';

/** The first line of every YAML file that we render. A file without it is foreign, and is never touched. */
export const HEADER = '# Rendered by kyma-gitops. Edits are overwritten.\n';

/** kubectl keeps a copy of the whole object in this annotation. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
