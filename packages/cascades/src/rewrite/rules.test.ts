// Each case in cases/*.txt is `fires Rule` or `skips Rule`, a query, `----` and the rewritten plan.
// `npx vitest run rewrite/rules -u` rewrites the plans.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { IdSource } from '../algebra/id-source.js';
import { printLogicalPlan } from '../algebra/print-plan.js';
import { bindSql } from '../binder/bind.js';
import { Catalog } from '../catalog/catalog.js';
import { rewrite } from './rewrite.js';
import { BUILT_IN_RULES, OPTIONAL_REWRITES } from './rule-set.js';

const pathOf = (name) => fileURLToPath(new URL(`./cases/${name}`, import.meta.url));
const catalog = Catalog.fromSql(readFileSync(pathOf('schema.sql'), 'utf8'));

function readCases(name) {
  return readFileSync(pathOf(name), 'utf8')
    .split('\n\n')
    .map((text) => {
      const [, verb, rule, sql] = /^(fires|skips) (\w+)\n(.*?)\n----/s.exec(text);
      return { verb, rule, sql };
    });
}

function run(sql, disabledRules = []) {
  const ids = new IdSource();
  const fired = [];
  const options = { ids, disabledRules, checkInvariants: true, onRule: (name) => fired.push(name) };
  return { plan: printLogicalPlan(rewrite(bindSql(sql, { catalog, ids }), options).plan), fired };
}

const files = readdirSync(pathOf('')).filter((name) => name.endsWith('.txt'));
const allCases = files.flatMap(readCases);

describe.each(files)('%s', (file) => {
  const cases = readCases(file);

  test.each(cases)('$verb $rule', ({ verb, rule, sql }) => {
    expect(run(sql).fired.includes(rule), sql).toBe(verb === 'fires');
  });

  test('plans', async () => {
    const texts = cases.map(({ verb, rule, sql }) => `${verb} ${rule}\n${sql}\n----\n${run(sql).plan}\n`);
    await expect(texts.join('\n')).toMatchFileSnapshot(pathOf(file));
  });
});

test('each rule has a case where it fires and one where it must not', () => {
  const covered = new Set(allCases.map(({ verb, rule }) => `${verb} ${rule}`));
  const wanted = BUILT_IN_RULES.flatMap(({ name }) => [`fires ${name}`, `skips ${name}`]);
  expect(wanted.filter((title) => !covered.has(title))).toEqual([]);
});

test('a disabled rule does not fire, and the plan is still valid', () => {
  for (const { sql } of allCases) {
    for (const rule of new Set(run(sql).fired)) {
      if (OPTIONAL_REWRITES.includes(rule)) expect(run(sql, [rule]).fired, sql).not.toContain(rule);
    }
  }
});

test('the required rules alone give a valid plan', () => {
  for (const { sql } of allCases) {
    const optional = run(sql, OPTIONAL_REWRITES).fired.filter((rule) => OPTIONAL_REWRITES.includes(rule));
    expect(optional, sql).toEqual([]);
  }
});
