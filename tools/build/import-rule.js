import { isBuiltin } from 'node:module';
import { dirname, relative, resolve, sep } from 'node:path';
import { PACKAGES } from './workspace.js';

const BELOW_DATABASE = ['sql-parser', 'cascades', 'cost-learning', 'runtime', 'storage', 'distributed'];

const MAY_IMPORT = new Map([
  ['sql-parser', []],
  ['cascades', ['sql-parser']],
  ['cost-learning', ['cascades']],
  ['runtime', ['cascades']],
  ['storage', ['cascades', 'runtime']],
  ['distributed', ['cascades', 'runtime', 'storage']],
  ['database', BELOW_DATABASE],
  ['tpch', ['database']],
  ['lab', [...BELOW_DATABASE, 'database', 'tpch']],
  ['cli', [...BELOW_DATABASE, 'database', 'tpch', 'lab']],
]);

/** The packages that also run in a browser. */
export const PORTABLE_PACKAGES = ['sql-parser', 'cascades', 'cost-learning'];

/** The part of cascades that may know SQL's syntax. */
const SYNTAX_AWARE = /^cascades\/src\/(binder\/|errors\.ts$)/;

function placeOf(file) {
  const parts = relative(PACKAGES, file).split(sep);
  return { owner: parts[0] === '..' ? undefined : parts[0], path: parts.join('/') };
}

function workspaceProblem({ owner, path }, target, isTest) {
  if (target.includes('/')) return 'Import a package by its name alone, through its index.ts.';
  if (owner === undefined || (isTest && target === owner)) return undefined;
  if (!MAY_IMPORT.get(owner)?.includes(target)) return `${owner} may not import ${target}.`;
  if (owner === 'cascades' && !isTest && !SYNTAX_AWARE.test(path)) return 'Only the binder may import sql-parser.';
  return undefined;
}

/** Why `file` may not import `specifier`, or undefined if it may. */
export function importProblem(file, specifier) {
  const place = placeOf(file);
  const isTest = file.endsWith('.test.ts');
  if (specifier.startsWith('@planisphere/')) {
    return workspaceProblem(place, specifier.slice('@planisphere/'.length), isTest);
  }
  if (specifier.startsWith('.') && placeOf(resolve(dirname(file), specifier)).owner !== place.owner) {
    return "A relative import may not cross a package's border; import the package by its name.";
  }
  if (isBuiltin(specifier) && !isTest && PORTABLE_PACKAGES.includes(place.owner)) {
    return `${place.owner} runs in browsers, so it may not use Node's built-in modules.`;
  }
  return undefined;
}

/** An ESLint rule. Unlike `no-restricted-imports`, it resolves relative paths and sees `import()`. */
export const importRule = {
  meta: { type: 'problem', schema: [] },
  create: (context) => ({
    'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration, TSImportType'({ source }) {
      const message = typeof source?.value === 'string' && importProblem(context.filename, source.value);
      if (message) context.report({ node: source, message });
    },
  }),
};
