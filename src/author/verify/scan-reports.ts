import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Static, Type } from '@sinclair/typebox';
import { fail } from '../../problem/problem.js';
import { valueAt } from '../../record/object.js';
import { nullableList, optional } from '../../schema/schema.js';
import { validate } from '../../schema/validate.js';
import { startOf } from '../../source/tree.js';
import { parseJson } from '../../yaml/json.js';
import type { SourceText } from '../../yaml/syntax.js';
import { readUserFile } from '../user-file.js';

export interface Vulnerability {
  id: string;
  /** Other ids of the same fault: grype names an advisory first, and its CVE here. */
  aliases: string[];
  /** In lower case, as the scanner words it. */
  severity: string;
  package: string;
  fixedIn?: string;
}

export interface ScanReport {
  file: string;
  /** The references of the scanned image. Empty where the report is of something else, such as a folder. */
  names: string[];
  vulnerabilities: Vulnerability[];
}

const Text = Type.String();
const Texts = optional(nullableList(Text));

const TrivyReport = Type.Object({
  SchemaVersion: Type.Unsafe({ enum: [2] }),
  ArtifactName: Text,
  ArtifactType: Text,
  Metadata: optional(Type.Object({ RepoTags: Texts, RepoDigests: Texts })),
  Results: optional(
    nullableList(
      Type.Object({
        Vulnerabilities: optional(
          nullableList(
            Type.Object({
              VulnerabilityID: Text,
              VendorIDs: Texts,
              PkgName: optional(Text),
              FixedVersion: optional(Text),
              Severity: optional(Text),
            }),
          ),
        ),
      }),
    ),
  ),
});

const GrypeReport = Type.Object({
  source: Type.Object({ type: Text, target: Type.Unknown() }),
  matches: nullableList(
    Type.Object({
      vulnerability: Type.Object({
        id: Text,
        severity: optional(Text),
        fix: optional(Type.Object({ versions: Texts })),
      }),
      relatedVulnerabilities: optional(nullableList(Type.Object({ id: Text }))),
      artifact: Type.Object({ name: Text }),
    }),
  ),
});

/** Each path is a report, or a folder of them. Throws for any that is unreadable: it could hold a finding. */
export function readScanReports(paths: readonly string[]): ScanReport[] {
  const filesOf = (path: string): string[] =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(path)
          .filter((name) => /\.json$/i.test(name))
          .map((name) => join(path, name))
      : [path];
  return paths.flatMap(filesOf).map((file) => parseScanReport(readUserFile(file)));
}

function parseScanReport(source: SourceText): ScanReport {
  const { file } = source;
  const document = { value: parseJson(source.text), origin: { source, document: 0, path: [] } };
  if (valueAt(document.value, 'SchemaVersion') !== undefined) {
    return { file, ...fromTrivy(validate(TrivyReport, document)) };
  }
  if (valueAt(document.value, 'matches') !== undefined) return { file, ...fromGrype(validate(GrypeReport, document)) };
  const message = 'This is not a whole JSON report. Make it with `trivy image --format json` or `grype -o json`.';
  return fail('invalid-report', message, startOf(file));
}

function fromTrivy(report: Static<typeof TrivyReport>): Omit<ScanReport, 'file'> {
  const { ArtifactName, ArtifactType, Metadata, Results } = report;
  const names = [ArtifactName, ...(Metadata?.RepoTags ?? []), ...(Metadata?.RepoDigests ?? [])];
  return {
    names: ArtifactType === 'container_image' ? names : [],
    vulnerabilities: (Results ?? [])
      .flatMap(({ Vulnerabilities }) => Vulnerabilities ?? [])
      .map(({ VulnerabilityID, VendorIDs, Severity = 'unknown', PkgName = 'a package', FixedVersion }) => ({
        id: VulnerabilityID,
        aliases: VendorIDs ?? [],
        severity: Severity.toLowerCase(),
        package: PkgName,
        fixedIn: FixedVersion,
      })),
  };
}

function fromGrype({ source, matches }: Static<typeof GrypeReport>): Omit<ScanReport, 'file'> {
  const names = ['userInput', 'tags', 'repoDigests']
    .flatMap((field) => valueAt(source.target, field))
    .filter((name) => typeof name === 'string')
    .map((name) => name.replace(/^(?:oci-registry|registry|docker|podman):(?!\d+\/)(?=.*[:/@])/, ''));
  return {
    names: source.type === 'image' ? names : [],
    vulnerabilities: (matches ?? []).map(({ vulnerability, relatedVulnerabilities, artifact }) => ({
      id: vulnerability.id,
      aliases: (relatedVulnerabilities ?? []).map(({ id }) => id),
      severity: vulnerability.severity?.toLowerCase() ?? 'unknown',
      package: artifact.name,
      fixedIn: vulnerability.fix?.versions?.join(', '),
    })),
  };
}
