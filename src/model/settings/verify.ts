import { type Static, Type } from '@sinclair/typebox';
import { REGISTRY_PREFIX_PATTERN } from '../../ocm/image-reference.js';
import { DATE } from '../../record/instant.js';
import { closed, oneOf, optional, text } from '../../schema/schema.js';
import { OPTIONAL_CHECKS } from './checks.js';

/** From harmless to worst. */
export const SEVERITIES = ['none', 'low', 'medium', 'high', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

const Authority = closed({
  ca: text('A PEM file with the root certificates, and any intermediate ones.'),
  identity: text("The email address, DNS name or URI that the signer's certificate must name."),
});

const Exception = closed({
  id: text('Such as CVE-2026-1234.'),
  image: optional(
    Type.String({
      pattern: REGISTRY_PREFIX_PATTERN,
      patternHint: 'a repository or its first segments, without a tag',
      description: 'Only for images in this repository, or under it. Default: all.',
    }),
  ),
  expires: Type.String({
    pattern: `^${DATE}$`,
    patternHint: 'a day such as 2027-03-01',
    description: 'The last day, in UTC, on which it holds.',
  }),
  reason: optional(text('For the reviewer.')),
});

const VerifyPolicy = closed(
  {
    keys: optional(Type.Array(text('A cosign public key file.'), { description: 'Keys that may sign images.' })),
    authorities: optional(Type.Array(Authority, { description: 'Signers whose certificate a CA vouches for.' })),
    maxSeverity: optional(oneOf(SEVERITIES, 'The worst vulnerability that an image may have. Default: medium.')),
    exceptions: optional(Type.Array(Exception, { description: 'Vulnerabilities that are accepted for a time.' })),
    skip: optional(Type.Array(oneOf(OPTIONAL_CHECKS), { description: 'Checks that are turned off.' })),
  },
  'What `module verify` asks of a submitted module.',
);
export type VerifyPolicy = Static<typeof VerifyPolicy>;

export const verifySettings = { verify: optional(VerifyPolicy) };
