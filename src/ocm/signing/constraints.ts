import type { X509Certificate } from 'node:crypto';

// Node shows few of a certificate's extensions, so these are read from its DER form (RFC 5280, section 4.1).

const [BOOLEAN, INTEGER, EXTENSIONS] = [0x01, 0x02, 0xa3];
// Object identifiers under 2.5.29, as DER has them.
const BASIC_CONSTRAINTS = '551d13';
const NAME_CONSTRAINTS = '551d1e';
const [KEY_USAGE, EXTENDED_KEY_USAGE, ALTERNATIVE_NAMES, POLICIES] = ['551d0f', '551d25', '551d11', '551d20'];
const UNDERSTOOD = new Set([BASIC_CONSTRAINTS, KEY_USAGE, EXTENDED_KEY_USAGE, ALTERNATIVE_NAMES, POLICIES]);

interface Element {
  tag: number;
  content: Buffer;
}

/** What a certificate's issuer has ruled out. `below` are the CAs between it and the signer. */
export function constraintFault(certificate: X509Certificate, below: readonly X509Certificate[]): string | undefined {
  const remedy = "which cannot be checked here, so trust the signer's key instead";
  try {
    for (const { id, isCritical, value } of extensionsOf(certificate)) {
      if (id === NAME_CONSTRAINTS) return `has name constraints, ${remedy}`;
      if (isCritical && !UNDERSTOOD.has(id)) return `has an unknown critical extension, ${remedy}`;
      const limit = id === BASIC_CONSTRAINTS && childrenOf(childrenOf(value)[0]).find(({ tag }) => tag === INTEGER);
      if (!limit) continue;
      const most = limit.content.readUIntBE(0, limit.content.length);
      // A CA that certifies its own new key adds no level.
      const levels = below.filter(({ subject, issuer }) => subject !== issuer).length;
      if (levels > most) return `allows a path length of ${most}, but the chain has ${levels}`;
    }
    return undefined;
  } catch (error) {
    if (error instanceof RangeError) return 'has extensions that cannot be read';
    throw error;
  }
}

function extensionsOf({ raw }: X509Certificate): { id: string; isCritical: boolean; value?: Element }[] {
  const [signedPart] = childrenOf(elementsIn(raw)[0]);
  const [list] = childrenOf(childrenOf(signedPart).find(({ tag }) => tag === EXTENSIONS));
  return childrenOf(list)
    .map(childrenOf)
    .map((fields) => ({
      id: fields[0]?.content.toString('hex') ?? '',
      isCritical: fields.some(({ tag, content }) => tag === BOOLEAN && content[0] !== 0),
      value: fields.at(-1),
    }));
}

function childrenOf(element: Element | undefined): Element[] {
  return element ? elementsIn(element.content) : [];
}

/** Throws a `RangeError` for what is not DER. */
function elementsIn(bytes: Buffer): Element[] {
  const elements: Element[] = [];
  for (let at = 0; at < bytes.length;) {
    const first = bytes.readUInt8(at + 1);
    const lengthBytes = first < 0x80 ? 0 : first - 0x80;
    const start = at + 2 + lengthBytes;
    const end = start + (first < 0x80 ? first : bytes.readUIntBE(at + 2, lengthBytes));
    if (end > bytes.length) throw new RangeError('An element is longer than its parent');
    elements.push({ tag: bytes.readUInt8(at), content: bytes.subarray(start, end) });
    at = end;
  }
  return elements;
}
