// What a repository's address tells about where it is hosted.

const REGISTRIES: Record<string, string> = { 'github.com': 'ghcr.io', 'gitlab.com': 'registry.gitlab.com' };
const ADDRESS = /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|[^/:]+@([^/:]+):\/?)(.+?)(?:\.git)?\/?$/;

function partsOf(url: string): { host?: string; path?: string } {
  const [, host, sshHost, path] = ADDRESS.exec(url) ?? [];
  return { host: (host ?? sshHost)?.toLowerCase(), path };
}

export function isOnGitLab(url: string): boolean {
  return partsOf(url).host?.includes('gitlab') ?? false;
}

/** Where the repository's CI jobs may push images with their own token, if that is known. */
export function ownRegistry(url: string): string | undefined {
  const { host = '', path = '' } = partsOf(url);
  return Object.hasOwn(REGISTRIES, host) ? `${REGISTRIES[host]}/${path.toLowerCase()}` : undefined;
}

/** A remote's URL may hold a token, and the settings are for every cluster to read. */
export function withoutCredentials(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/^(ssh:\/\/[^/:]*):[^/]*@/i, '$1@');
}
