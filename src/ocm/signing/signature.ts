import { constants, createHash, type KeyObject, sign, verify, type X509Certificate } from 'node:crypto';
import { fail } from '../../problem/problem.js';
import { sha256 } from '../../record/digest.js';
import {
  type ComponentDescriptor,
  describeComponent,
  type Digest,
  sha256Digest,
  type Signature,
} from '../descriptor.js';
import { type Authority, chainFault, subjectOf } from './certificates.js';
import { normalForms } from './normalise.js';
import { certificatesIn, isStrongRsaKey, pemBlock, pemBlocks } from './pem.js';

const PKCS1 = 'RSASSA-PKCS1-V1_5';
const PADDINGS = new Map([
  [PKCS1, constants.RSA_PKCS1_PADDING],
  ['RSASSA-PSS', constants.RSA_PKCS1_PSS_PADDING],
]);
const PEM_MEDIA_TYPE = 'application/x-pem-file';
const MOST_SIGNATURES = 50;

export interface Signer {
  name: string;
  key: KeyObject;
  /** The key's certificate first. Empty for a bare key. */
  chain: X509Certificate[];
  normalisation: string;
}

export interface Trust {
  keys: KeyObject[];
  authorities: Authority[];
}

export function digestOfDescriptor(descriptor: ComponentDescriptor, normalisation: string): Digest {
  return sha256Digest(normalisation, sha256(normalForms(descriptor, normalisation)[0] ?? ''));
}

/** The normal form that has this digest, if the descriptor has one. */
export function signedForm(descriptor: ComponentDescriptor, digest: Digest): string | undefined {
  const hash = hashOf(digest);
  return normalForms(descriptor, digest.normalisationAlgorithm).find(
    (form) => hash && createHash(hash).update(form).digest('hex') === digest.value,
  );
}

export function createSignature(descriptor: ComponentDescriptor, signer: Signer): Signature {
  const { name, key, chain, normalisation } = signer;
  const [certificate] = chain;
  if (certificate && !certificate.checkPrivateKey(key)) {
    fail('invalid-key', "The first certificate is not the key's. Put the signer's first, then its issuers.");
  }
  const value = sign('sha256', Buffer.from(normalForms(descriptor, normalisation)[0] ?? ''), key);
  const signature = certificate
    ? {
        mediaType: PEM_MEDIA_TYPE,
        value: pemBlock('SIGNATURE', `Signature Algorithm: ${PKCS1}`, value) + chain.map(String).join(''),
        issuer: subjectOf(certificate),
      }
    : { mediaType: 'application/vnd.ocm.signature.rsa', value: value.toString('hex') };
  return { name, digest: digestOfDescriptor(descriptor, normalisation), signature: { algorithm: PKCS1, ...signature } };
}

/** The first signature that is intact and trusted. Throws a `ProblemError` that says what is wrong with each. */
export function requireSignature(descriptor: ComponentDescriptor, trust: Trust, onlyName?: string): Signature {
  const title = describeComponent(descriptor.component);
  const signatures = (descriptor.signatures ?? []).filter(({ name }) => name === (onlyName ?? name));
  if (signatures.length === 0) {
    const fault = onlyName === undefined ? 'is not signed' : `has no signature named "${onlyName}"`;
    fail('unsigned', `${title} ${fault}. Ask its publisher to sign it ("kyma-gitops ocm sign").`);
  }
  const faults: string[] = [];
  for (const signature of signatures.slice(0, MOST_SIGNATURES)) {
    const fault = signatureFault(descriptor, signature, trust);
    if (fault === undefined) return signature;
    faults.push(`"${signature.name}": ${fault}`);
  }
  const remedy = 'Get the component from its publisher again, or check the keys.';
  return fail('untrusted', `${title} has no signature that can be trusted (${faults.join('; ')}). ${remedy}`);
}

function signatureFault(descriptor: ComponentDescriptor, entry: Signature, trust: Trust): string | undefined {
  const { digest, signature } = entry;
  const [hash, padding] = [hashOf(digest), PADDINGS.get(signature.algorithm)];
  if (!hash || !padding || normalForms(descriptor, digest.normalisationAlgorithm).length === 0) {
    return `${signature.algorithm} with ${digest.hashAlgorithm} and ${digest.normalisationAlgorithm} is not supported`;
  }
  const form = signedForm(descriptor, digest);
  if (form === undefined) return 'the descriptor was changed after it was signed';
  const [value = Buffer.from(signature.value, 'hex')] = pemBlocks(signature.value, 'SIGNATURE');
  const isMadeBy = (key: KeyObject): boolean =>
    isStrongRsaKey(key) && verify(hash, Buffer.from(form), { key, padding }, value);
  if (trust.keys.some(isMadeBy)) return undefined;
  const chain = certificatesIn(signature.value);
  if (!chain[0] || trust.authorities.length === 0) return 'no trusted key made it';
  if (!isMadeBy(chain[0].publicKey)) return 'it does not match its own certificate';
  const faults = trust.authorities.map((authority) => chainFault(chain, authority));
  return faults.includes(undefined) ? undefined : [...new Set(faults)].join(', and ');
}

function hashOf({ hashAlgorithm }: Digest): string | undefined {
  const [, bits] = /^sha-?(256|512)$/i.exec(hashAlgorithm) ?? [];
  return bits && `sha${bits}`;
}
