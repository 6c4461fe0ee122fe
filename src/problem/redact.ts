/** Hides the user info and query of each URL in a text: both often carry tokens. */
export function redactUrls(text: string): string {
  return text
    .replace(/\b((?!ssh:)[a-z][a-z0-9+]{1,15}:\/\/)[^\s/]*@/gi, '$1***@')
    .replace(/(:\/\/)[^\s/@:]{1,256}:(?!\d+\/)[^\s@]{1,4096}@/g, '$1***@')
    .replace(/\b(https?:\/\/[^\s?'"]{1,2048})\?[^\s'"]*/gi, '$1?***');
}
