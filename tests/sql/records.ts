import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('.', import.meta.url);
export const read = (file) => readFileSync(new URL(file, FOLDER), 'utf8').replaceAll('\r', '');

export function recordsOf(file) {
  return read(file)
    .trim()
    .split('\n\n')
    .map((record) => {
      const lines = record.split('\n').filter((line) => !line.startsWith('#'));
      const divider = lines.indexOf('----');
      if (divider < 0) return { sql: lines.join('\n') };
      return { sql: lines.slice(0, divider).join('\n'), expected: lines.slice(divider + 1) };
    });
}

export function isOrdered(sql) {
  const outer = sql.replace(/\([^()]*\)/g, '');
  return outer === sql ? sql.includes('ORDER BY') : isOrdered(outer);
}

export const FILES = readdirSync(FOLDER).filter((file) => file.endsWith('.sqltest'));
