/** The checks of `module verify` that can be turned off, in the order in which they run. */
export const OPTIONAL_CHECKS = ['declared', 'tags', 'signatures', 'vulnerabilities', 'install', 'upgrade'] as const;
export type OptionalCheck = (typeof OPTIONAL_CHECKS)[number];
