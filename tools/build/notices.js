import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, ROOT } from './workspace.js';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function noticeOf(folder) {
  const { name, version, license } = readJson(folder, 'package.json');
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to pass on`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** Writes the licence of every third-party package that one of the bundled files belongs to. */
export function writeNotices(bundledFiles, outdir) {
  const folders = new Set(bundledFiles.flatMap((file) => file.match(PACKAGE_FOLDER)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => noticeOf(join(ROOT, folder)));
  const sections = ['The files in this folder include the following packages.', ...notices];
  writeFileSync(join(outdir, 'THIRD-PARTY-NOTICES.txt'), `${sections.join(`\n\n${'='.repeat(80)}\n\n`)}\n`);
}
