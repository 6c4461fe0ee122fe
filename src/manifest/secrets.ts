import { redactUrls } from '../problem/redact.js';
import { canonicalJson } from '../record/digest.js';
import { LAST_APPLIED } from '../record/names.js';
import { isRecord } from '../record/object.js';

const SECRET_WORD = '(?:passw(?:or)?d|passphrase|token|secret|credentials?|(?:api|access|private|secret)[-_]?key)';
const SECRET_NAME = new RegExp(`${SECRET_WORD}$`, 'i');
// As in a flag, or in a line of a configuration file.
const SECRET_IN_TEXT = new RegExp(`(${SECRET_WORD}["']?(?:[ \\t]*=[ \\t]*|:[ \\t]*))([^\\s].*)`, 'gi');
// Below such a name, these point to a secret and hold none.
const REFERENCE_FIELD = /^(?:name|namespace|path|items|defaultMode|audience|expirationSeconds|.*(?:Name|Ref|From))$/;
const SECRET_FIELDS = ['data', 'stringData'];

/**
 * Hides a Secret's data, and elsewhere whatever is named like a password or is a URL's credentials.
 * Equal values get equal numbers, so that a diff still shows which of them change.
 */
export class SecretMask {
  private readonly numbers = new Map<string, number>();

  apply<T>(value: T): T {
    return this.walk(value, '') as T;
  }

  /** A message without any of the values that were hidden so far. */
  scrub(message: string): string {
    // Messages quote a value, cut it short, or break it into lines.
    const pieces = [...this.numbers.keys()]
      .flatMap((value) => [value, JSON.stringify(value.slice(0, 120)).slice(1, -1), ...value.split('\n')])
      .map((piece) => piece.trim())
      .filter((piece) => piece.length > 2);
    return pieces
      .sort((a, b) => b.length - a.length)
      .reduce((text, piece) => text.replaceAll(piece, '(hidden)'), message);
  }

  /** Hides every value, and keeps the keys. */
  hideAll(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.hideAll(item));
    if (isRecord(value)) return mapValues(value, (field) => this.hideAll(field));
    return value === null || value === undefined || value === '' ? value : this.token(value);
  }

  private walk(value: unknown, name: string): unknown {
    if (Array.isArray(value)) {
      return value.map((item, index) => this.walk(item, flagBefore(value, index) ?? name));
    }
    if (isRecord(value)) {
      if (value.kind === 'CustomResourceDefinition') return value;
      return mapValues(value, (field, key) => {
        if (key === LAST_APPLIED || (value.kind === 'Secret' && SECRET_FIELDS.includes(key)))
          return this.hideAll(field);
        if (SECRET_NAME.test(name) && !REFERENCE_FIELD.test(key)) return this.walk(field, name);
        return this.walk(field, key === 'value' && typeof value.name === 'string' ? value.name : key);
      });
    }
    if (SECRET_NAME.test(name) && typeof value !== 'boolean') return this.hideAll(value);
    if (typeof value !== 'string') return value;
    return value
      .replace(SECRET_IN_TEXT, (_, start: string, secret: string) => start + this.token(secret))
      .replace(/:\/\/\S+/g, (rest) => {
        const safe = redactUrls(`https${rest}`).slice('https'.length);
        return safe === rest ? rest : safe.replaceAll('***', this.token(rest));
      });
  }

  private token(value: unknown): string {
    const text = typeof value === 'string' ? value : canonicalJson(value);
    if (!this.numbers.has(text)) this.numbers.set(text, this.numbers.size + 1);
    return `(hidden ${this.numbers.get(text)})`;
  }
}

function flagBefore(words: unknown[], index: number): string | undefined {
  const word = words[index - 1];
  return typeof word === 'string' && /^-[^=]*$/.test(word) ? word : undefined;
}

function mapValues(
  record: Record<string, unknown>,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
