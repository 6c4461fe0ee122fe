/** A folder in memory: contents by relative path, with forward slashes. */
export type Files = Map<string, Buffer>;

export const MAX_FILES = 10_000;
export const MAX_FILES_BYTES = 64 * 1024 * 1024;

// A blob's content decides how it is read: no signature covers its media type.

export function isGzip(content: Buffer): boolean {
  return content[0] === 0x1f && content[1] === 0x8b;
}

export function isTar(content: Buffer): boolean {
  return ['ustar\0', 'ustar '].includes(content.toString('latin1', 257, 263)) && content.subarray(0, 257).includes(0);
}
