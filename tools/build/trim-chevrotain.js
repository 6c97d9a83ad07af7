import { readFileSync } from 'node:fs';

/**
 * The parser has its own scanner, lookahead and messages, does not recover from errors, and has its grammar validated
 * by a test. Chevrotain's classes refer to the modules for all this, so a bundler cannot tell that they never run.
 */
const UNUSED_MODULES =
  /chevrotain.lib.src.(scan.lexer_public|parse.(errors_public|cst.\w+|grammar.(checks|follow|interpreter|lookahead)))\.js$/;

const EXPORTED_NAME = /(?<=^export (?:class|const|function|var) )\w+/gm;

function withoutCode({ path }) {
  const names = readFileSync(path, 'utf8').match(EXPORTED_NAME);
  return {
    contents: `function leftOut() { throw new Error('This part of Chevrotain is not bundled'); }
      export { ${names.map((name) => `leftOut as ${name}`).join(', ')} };`,
  };
}

/** An esbuild plugin that leaves out the parts of Chevrotain that the parser does not use. */
export const trimChevrotain = {
  name: 'trim-chevrotain',
  setup: (build) => build.onLoad({ filter: UNUSED_MODULES }, withoutCode),
};
