import { createPrivateKey, createPublicKey, type KeyObject, X509Certificate } from 'node:crypto';
import { fail } from '../../problem/problem.js';
import { startOf } from '../../source/tree.js';
import type { SourceText } from '../../yaml/syntax.js';

const LEAST_KEY_BITS = 2048;

/** The content of each block of one type, without its headers. */
export function pemBlocks(text: string, type: string): Buffer[] {
  return text
    .split(`-----BEGIN ${type}-----`)
    .slice(1)
    .map((block) => Buffer.from((block.split('-----END', 1)[0] ?? '').replace(/^.*:.*$/gm, ''), 'base64'));
}

export function pemBlock(type: string, header: string, content: Buffer): string {
  const lines = content.toString('base64').replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ${type}-----\n${header}\n\n${lines}-----END ${type}-----\n`;
}

/** Empty if there is none, or if one is damaged. */
export function certificatesIn(text: string): X509Certificate[] {
  try {
    return pemBlocks(text, 'CERTIFICATE').map((der) => new X509Certificate(der));
  } catch {
    return [];
  }
}

export function readCertificates({ file, text }: SourceText): X509Certificate[] {
  const certificates = certificatesIn(text);
  if (certificates.length > 0) return certificates;
  return fail('invalid-key', 'This file holds no readable certificate. Give one in PEM form.', startOf(file));
}

export function isStrongRsaKey({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): boolean {
  return asymmetricKeyType === 'rsa' && (asymmetricKeyDetails?.modulusLength ?? 0) >= LEAST_KEY_BITS;
}

export function readPublicKey(source: SourceText): KeyObject {
  if (source.text.includes('PRIVATE KEY-----')) {
    const message = 'This is a private key. Keep it secret, and give its public key: openssl rsa -in FILE -pubout';
    fail('invalid-key', message, startOf(source.file));
  }
  return readKey(source, 'public key', createPublicKey);
}

export function readPrivateKey(source: SourceText): KeyObject {
  return readKey(source, 'private key without a passphrase', (key) => createPrivateKey({ key, passphrase: '' }));
}

function readKey({ file, text }: SourceText, kind: string, create: (pem: string) => KeyObject): KeyObject {
  let key: KeyObject | undefined;
  try {
    key = create(text);
  } catch {
    // OpenSSL's own words ("DECODER routines::unsupported") help nobody.
  }
  if (key && isStrongRsaKey(key)) return key;
  const message = `This is not an RSA ${kind}, in PEM form and of ${LEAST_KEY_BITS} bits or more. Give one.`;
  return fail('invalid-key', message, startOf(file));
}
