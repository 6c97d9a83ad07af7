import * as cascades from 'planisphere/cascades';
import { format, resolveConfig } from 'prettier';

const { canCast, decimal, listFunctions } = cascades;

const TYPE_NAMES =
  'BOOLEAN SMALLINT INTEGER BIGINT DECIMAL REAL DOUBLE TEXT BYTEA DATE TIME TIMESTAMP TIMESTAMPTZ INTERVAL'.split(' ');
const CONTEXTS = ['implicit', 'assignment', 'explicit'];

const code = (text) => `\`${text}\``;
const typeNamed = (name) => (name === 'DECIMAL' ? decimal(18, 3) : cascades[name]);

function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

function castTable() {
  const contextOf = (from, to) => CONTEXTS.find((context) => canCast(typeNamed(from), typeNamed(to), context));
  const targets = (from, context) => TYPE_NAMES.filter((to) => to !== from && contextOf(from, to) === context);
  const rows = TYPE_NAMES.map((from) => [from, ...CONTEXTS.map((context) => targets(from, context).join(', '))]);
  return table(['From', 'Unasked, to', 'When stored, also to', 'With `CAST`, also to'], rows);
}

function entry({ name, aliases, signatures, description, example, result }) {
  const also = aliases.length > 0 ? ` Also ${aliases.map(code).join(', ')}.` : '';
  const lines = [
    `**${code(name)}**: ${description}${also}`,
    `${code(example)} gives ${code(result)}.`,
    signatures.map(code).join(', '),
  ];
  return `- ${lines.join('\\\n  ')}`;
}

function functionSections() {
  const functions = listFunctions();
  const groups = [...new Set(functions.map(({ group }) => group))];
  return groups
    .map(
      (title) =>
        `### ${title}\n\n${functions
          .filter(({ group }) => group === title)
          .map(entry)
          .join('\n')}`,
    )
    .join('\n\n');
}

const GENERATED = { casts: castTable, functions: functionSections };

/** The page with its marked parts written anew from the definitions. */
export async function withCurrentReference(page, path) {
  const filled = page.replace(
    /<!-- generated: (\w+) -->[^]*?<!-- end -->/g,
    (_, part) => `<!-- generated: ${part} -->\n\n${GENERATED[part]()}\n\n<!-- end -->`,
  );
  return format(filled, { ...(await resolveConfig(path)), filepath: path });
}
