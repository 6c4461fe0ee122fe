import type { X509Certificate } from 'node:crypto';
import { constraintFault } from './constraints.js';

const MAX_CHAIN_LENGTH = 10;
const CODE_SIGNING = '1.3.6.1.5.5.7.3.3';
const ANY_USAGE = '2.5.29.37.0';

/** An approved CA, and who among those it certifies may sign. */
export interface Authority {
  roots: X509Certificate[];
  /** Such as `CN=release,O=Example`. A bare name is the common name. Undefined allows everyone. */
  subject?: string;
  /** The time at which the chain must be valid. Undefined takes the day that the signer's certificate began. */
  at?: Date;
}

export function subjectOf({ subject }: X509Certificate): string {
  return (subject ?? '').split('\n').reverse().join(',');
}

/** Why the authority does not vouch for the first certificate of a chain, or undefined if it does. */
export function chainFault(chain: readonly X509Certificate[], { roots, subject, at }: Authority): string | undefined {
  const [signer] = chain;
  if (!signer) return 'it carries no certificate';
  const path = pathToRoot(signer, chain.slice(1, MAX_CHAIN_LENGTH), roots);
  if (!path) return `the certificate of ${subjectOf(signer)} does not lead to an approved CA`;
  const time = at ?? new Date(signer.validFrom);
  for (const [index, certificate] of path.entries()) {
    const { validFrom, validTo, keyUsage = [ANY_USAGE] } = certificate;
    const title = `the certificate of ${subjectOf(certificate)}`;
    if (time < new Date(validFrom)) return `${title} is not valid before ${validFrom}`;
    if (time > new Date(validTo)) return `${title} expired on ${validTo}`;
    if (!keyUsage.includes(CODE_SIGNING) && !keyUsage.includes(ANY_USAGE)) return `${title} is not for code signing`;
    const constraint = constraintFault(certificate, path.slice(1, index));
    if (constraint) return `${title} ${constraint}`;
  }
  if (subject === undefined || hasSubject(signer, subject)) return undefined;
  return `it was made by ${subjectOf(signer)}, not by ${subject}`;
}

function pathToRoot(
  certificate: X509Certificate,
  intermediates: readonly X509Certificate[],
  roots: readonly X509Certificate[],
): X509Certificate[] | undefined {
  if (roots.some(({ raw }) => raw.equals(certificate.raw))) return [certificate];
  const isIssuer = (issuer: X509Certificate): boolean =>
    issuer.ca && certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
  // A renewed CA may be listed beside its expired self.
  const byExpiry = roots.toSorted((a, b) => Date.parse(b.validTo) - Date.parse(a.validTo));
  const issuer = [...byExpiry, ...intermediates].find(isIssuer);
  const others = intermediates.filter((other) => other !== issuer);
  const rest = issuer && pathToRoot(issuer, others, roots);
  return rest && [certificate, ...rest];
}

function hasSubject(certificate: X509Certificate, wanted: string): boolean {
  const attributes = certificate.toLegacyObject().subject as unknown as Record<string, string | string[]> | undefined;
  return (wanted.includes('=') ? wanted : `CN=${wanted}`).split(/,\s*(?=[A-Za-z]+=)/).every((part) => {
    const [name = '', ...value] = part.split('=');
    return [attributes?.[name.trim()]].flat().includes(value.join('=').replaceAll('\\,', ','));
  });
}
