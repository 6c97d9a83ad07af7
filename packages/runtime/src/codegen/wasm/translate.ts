import {
  type AnyNode,
  type CallExpression,
  type ForStatement,
  type MemberExpression,
  type Node,
  parseExpressionAt,
  type VariableDeclarator,
  type WhileStatement,
} from 'acorn';
import { INLINED_FUNCTIONS, RARE_FUNCTIONS } from '../kernel-library.js';
import * as wasm from './binary.js';
import { type Code, Untranslatable } from './binary.js';
import { Frame } from './frame.js';
import type { Surroundings, Translation } from './wasm-kernel.js';
import {
  binary,
  choose,
  DOUBLE,
  double,
  INT,
  integer,
  literal,
  mathCall,
  truthy,
  unary,
  type Value,
  widen,
  wrap,
} from './numbers.js';
import { constantOf, elementOf, Locals, type TypedArray, type Variable, Widened } from './variables.js';

/** A function that the module calls through `thread.escape`: a bound one by position, or a rare one from -1 down. */
interface Escape {
  readonly kind: 'escape';
  readonly callee: number;
}

type Meaning = Variable | TypedArray | Escape;

const heapView = (type: number): TypedArray => ({ kind: 'array', type, length: integer(null) });
const GLOBALS = new Map<string, Meaning>([
  ['I32', heapView(INT)],
  ['F64', heapView(DOUBLE)],
  ['NaN', constantOf(literal(NaN))],
  ['Infinity', constantOf(literal(Infinity))],
  ...RARE_FUNCTIONS.map(([name], position): [string, Meaning] => [name, { kind: 'escape', callee: -1 - position }]),
]);

const parse = (source: string): AnyNode => parseExpressionAt(source, 0, { ecmaVersion: 2020 });
const inlinedTrees = new Map<unknown, AnyNode>();

function refuse(): never {
  throw new Untranslatable();
}

const nameOf = (node: AnyNode): string => (node.type === 'Identifier' ? node.name : refuse());

/** One attempt at a kernel. It takes the part of JavaScript that computes with numbers and typed arrays. */
class Translator {
  readonly frame: Frame;
  escapes = false;
  private scopes: Map<string, Meaning>[] = [];
  /** For each open WebAssembly block, innermost last, the jumps that go to it. */
  private readonly blocks: (readonly string[])[] = [];

  constructor(
    private readonly surroundings: Surroundings,
    readonly locals: Locals,
  ) {
    this.frame = new Frame(surroundings, locals);
  }

  /** The body of a function that gives a 32-bit integer. */
  body(node: AnyNode, parameters: ReadonlyMap<string, Meaning>): Code {
    if (node.type !== 'FunctionExpression') refuse();
    const outer = this.scopes;
    this.scopes = [new Map(parameters)];
    const code = this.block(wasm.BLOCK, ['return'], () => [this.statement(node.body), wasm.UNREACHABLE], wasm.INT32);
    this.scopes = outer;
    return code;
  }

  private block(opening: number, jumps: readonly string[], inside: () => Code, type = wasm.VOID): Code {
    this.blocks.push(jumps);
    this.scopes.push(new Map());
    const code = [opening, type, inside(), wasm.END];
    this.scopes.pop();
    this.blocks.pop();
    return code;
  }

  private jump(jump: string, instruction = wasm.BRANCH): Code {
    return [
      instruction,
      wasm.unsigned(this.blocks.length - 1 - this.blocks.findLastIndex((jumps) => jumps.includes(jump))),
    ];
  }

  private statement(node: AnyNode): Code {
    switch (node.type) {
      case 'BlockStatement':
        return this.block(wasm.BLOCK, [], () => node.body.map((statement) => this.statement(statement)));
      case 'VariableDeclaration':
        return node.kind === 'var' ? refuse() : node.declarations.map((declarator) => this.declare(declarator));
      case 'ExpressionStatement':
        return this.effect(node.expression);
      case 'IfStatement': {
        const { consequent, alternate } = node;
        const branches = (): Code => [
          this.statement(consequent),
          alternate ? [wasm.ELSE, this.statement(alternate)] : [],
        ];
        return [truthy(this.value(node.test)), this.block(wasm.IF, [], branches)];
      }
      case 'ForStatement':
      case 'WhileStatement':
        return this.loop(node);
      case 'LabeledStatement':
        return this.block(wasm.BLOCK, [`break ${node.label.name}`], () => this.statement(node.body));
      case 'BreakStatement':
        return this.jump(node.label ? `break ${node.label.name}` : 'break');
      case 'ContinueStatement':
        return node.label ? refuse() : this.jump('continue');
      case 'ReturnStatement': {
        const { type, code } = this.value(node.argument ?? refuse());
        return type === INT ? [code, this.jump('return')] : refuse();
      }
      default:
        return refuse();
    }
  }

  private loop(node: ForStatement | WhileStatement): Code {
    const { init, update } = node.type === 'ForStatement' ? node : { init: null, update: null };
    const turn = (): Code => [
      node.test ? [unary('!', this.value(node.test)).code, this.jump('break', wasm.BRANCH_IF)] : [],
      this.block(wasm.BLOCK, ['continue'], () => this.statement(node.body)),
      update ? this.effect(update) : [],
      this.jump('again'),
    ];
    const start = (): Code =>
      !init ? [] : init.type === 'VariableDeclaration' ? this.statement(init) : this.effect(init);
    return this.block(wasm.BLOCK, ['break'], () => [start(), this.block(wasm.LOOP, ['again'], turn)]);
  }

  private declare(node: VariableDeclarator): Code {
    const { id, init } = node;
    const scope = this.scopes[this.scopes.length - 1];
    if (id.type !== 'ObjectPattern')
      return this.bind(scope, nameOf(id), init ? this.meaning(init) : constantOf(literal(0)), node);
    if (!init || nameOf(init) !== 'state') refuse();
    return id.properties.map((property) =>
      property.type === 'Property' && !property.computed
        ? this.bind(scope, nameOf(property.value), this.frame.member('state', nameOf(property.key)), property)
        : refuse(),
    );
  }

  /** A number is copied to a new variable. Anything else gets another name. */
  private bind(scope: Map<string, Meaning>, name: string, meaning: Meaning, node: Node): Code {
    const copy = meaning.kind === 'variable' ? this.locals.declare(meaning.value.type, node) : meaning;
    scope.set(name, copy);
    return copy.kind === 'variable' && meaning.kind === 'variable' ? copy.assign(meaning.value) : [];
  }

  private effect(node: AnyNode): Code {
    if (node.type === 'SequenceExpression') return node.expressions.map((part) => this.effect(part));
    // A bundler may have written an inlined function's `if` as an expression.
    if (node.type === 'LogicalExpression' && node.operator === '&&')
      return [truthy(this.value(node.left)), this.block(wasm.IF, [], () => this.effect(node.right))];
    const isAssignment = node.type === 'AssignmentExpression' || node.type === 'UpdateExpression';
    if (!isAssignment) return [this.number(node).code, wasm.DROP];
    const target = this.variable(node.type === 'UpdateExpression' ? node.argument : node.left);
    if (node.type === 'UpdateExpression') {
      const next = binary(node.operator[0], target.value, literal(1), this.locals.hold);
      // Counters count rows, so they never overflow.
      return target.assign(target.value.type === INT ? integer(wrap(next)) : next);
    }
    const given = this.value(node.right);
    return target.assign(
      node.operator === '=' ? given : binary(node.operator.slice(0, -1), target.value, given, this.locals.hold),
    );
  }

  private value(node: AnyNode): Value {
    switch (node.type) {
      case 'Literal':
        return typeof node.value === 'number' || typeof node.value === 'boolean'
          ? literal(Number(node.value))
          : refuse();
      case 'Identifier':
      case 'MemberExpression':
        return this.variable(node).value;
      case 'UnaryExpression':
        return node.operator === '+' ? this.number(node.argument) : unary(node.operator, this.value(node.argument));
      case 'BinaryExpression':
      case 'LogicalExpression':
        return binary(node.operator, this.value(node.left), this.value(node.right), this.locals.hold);
      case 'ConditionalExpression':
        return choose(this.value(node.test), this.value(node.consequent), this.value(node.alternate), this.locals.hold);
      case 'AssignmentExpression':
      case 'UpdateExpression': {
        const target = node.type === 'AssignmentExpression' ? node.left : node.prefix ? node.argument : refuse();
        const { type, code } = target.type === 'Identifier' ? this.value(target) : refuse();
        return { type, code: [this.effect(node), code] };
      }
      case 'SequenceExpression': {
        const effects = node.expressions.slice(0, -1).map((part) => this.effect(part));
        const { type, code } = this.value(node.expressions[effects.length]);
        return { type, code: [effects, code] };
      }
      case 'CallExpression':
        return this.call(node);
      default:
        return refuse();
    }
  }

  private variable(node: AnyNode): Variable {
    const meaning = this.meaning(node);
    return meaning.kind === 'variable' ? meaning : refuse();
  }

  private meaning(node: AnyNode): Meaning {
    if (node.type === 'MemberExpression') return this.member(node);
    if (node.type !== 'Identifier') return constantOf(this.value(node));
    return this.named(node.name) ?? this.frame.member('library', node.name);
  }

  private named(name: string): Meaning | undefined {
    return this.scopes.findLast((scope) => scope.has(name))?.get(name) ?? GLOBALS.get(name);
  }

  private member({ object, property, computed }: MemberExpression): Meaning {
    const owner = nameOf(object);
    if (owner === 'state' && !computed) return this.frame.member(owner, nameOf(property));
    if (owner === 'bound') {
      const position = this.value(property).constant ?? refuse();
      const isFunction = typeof this.surroundings.bound[position] === 'function';
      return isFunction ? { kind: 'escape', callee: position } : this.frame.member(owner, position);
    }
    const array = this.meaning(object);
    if (array.kind !== 'array') refuse();
    if (computed) return elementOf(array, this.value(property));
    return nameOf(property) === 'length' ? constantOf(array.length) : refuse();
  }

  private call({ callee, arguments: given }: CallExpression): Value {
    if (callee.type === 'Identifier' && callee.name === 'countBits')
      return integer([wrap(this.value(given[0])), wasm.I32.countBits]);
    if (callee.type !== 'MemberExpression')
      return this.inline(INLINED_FUNCTIONS.get(nameOf(callee)) ?? refuse(), given);
    const operands = given.map((argument) => this.value(argument));
    return nameOf(callee.object) === 'Math' ? mathCall(nameOf(callee.property), operands, this.locals.hold) : refuse();
  }

  /** Where the result is made a number or dropped, a call may leave the module, whatever the function gives. */
  private number(node: AnyNode): Value {
    const name = node.type === 'CallExpression' && node.callee.type === 'Identifier' ? node.callee.name : '';
    const escape = this.named(name);
    if (node.type !== 'CallExpression' || escape?.kind !== 'escape') return this.value(node);
    const operands = node.arguments.map((argument) => widen(this.value(argument), DOUBLE));
    if (operands.length > wasm.ESCAPE_ARGUMENTS) refuse();
    const padding = Array<Code>(wasm.ESCAPE_ARGUMENTS - operands.length).fill(wasm.float64(0));
    this.escapes = true;
    return double([wasm.int32(escape.callee), wasm.int32(operands.length), operands, padding, wasm.CALL, 0]);
  }

  private inline(callee: unknown, given: readonly AnyNode[]): Value {
    const tree = inlinedTrees.get(callee) ?? parse(String(callee));
    inlinedTrees.set(callee, tree);
    if (tree.type !== 'FunctionExpression') refuse();
    const parameters = new Map<string, Meaning>();
    const passing = tree.params.map((parameter, at) =>
      this.bind(parameters, nameOf(parameter), this.meaning(given[at]), parameter),
    );
    return integer([passing, this.body(tree, parameters)]);
  }
}

/** A kernel as a WebAssembly module, for surroundings like these, or nothing if it works on more than numbers. */
export function translate(source: string, surroundings: Surroundings): Translation | undefined {
  const tree = parse(source);
  const title = tree.type === 'FunctionExpression' && tree.id ? tree.id.name : '';
  const leastTypes = new Map<Node, number>();
  const count = constantOf({ ...integer([wasm.LOCAL_GET, 0]), isPlain: true });
  for (;;) {
    const translator = new Translator(surroundings, new Locals(leastTypes));
    try {
      const body = translator.body(tree, new Map([['count', count]]));
      const { frame, locals, escapes } = translator;
      return { bytes: wasm.kernelModule(title, locals.wasmTypes, [frame.prologue, body], escapes), slots: frame.slots };
    } catch (error) {
      if (error instanceof Untranslatable) return undefined;
      if (!(error instanceof Widened)) throw error;
    }
  }
}
