import { BOOLEAN, parseValue, PlanisphereError, suggest } from '@planisphere/cascades';
import type { FileOption } from '../formats/file-format.js';

function invalid({ name, span }: FileOption, expected: string): PlanisphereError {
  return new PlanisphereError('INVALID_ARGUMENT', `COPY option ${name.toUpperCase()} must be ${expected}`, { span });
}

/** Reads options by name. Each method gives undefined for an option that was left out. */
export class OptionList {
  private readonly named = new Map<string, FileOption>();

  constructor(options: readonly FileOption[]) {
    for (const option of options) {
      if (this.named.has(option.name)) throw invalid(option, 'given only once');
      this.named.set(option.name, option);
    }
  }

  checkNames(known: readonly string[], subject: string): void {
    for (const { name, span } of this.named.values()) {
      if (known.includes(name)) continue;
      const message = `${subject} has no option "${name}"; it has ${known.join(', ').toUpperCase()}`;
      throw new PlanisphereError('INVALID_ARGUMENT', message, { span, suggestion: suggest(name, known) });
    }
  }

  get(name: string): FileOption | undefined {
    return this.named.get(name);
  }

  text(name: string): string | undefined {
    return this.read(name, 'given a value', (text) => text);
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    return this.read(name, choices.join(' or '), (text) => choices.find((choice) => choice === text.toLowerCase()));
  }

  character(name: string): string | undefined {
    return this.read(name, 'one ASCII character other than a line break', (text) =>
      text === '\\t' ? '\t' : Buffer.byteLength(text) === 1 && !/[\r\n]/.test(text) ? text : undefined,
    );
  }

  count(name: string, most: number): number | undefined {
    return this.read(name, `a whole number from 1 to ${most}`, (text) =>
      /^[1-9]\d*$/.test(text) && Number(text) <= most ? Number(text) : undefined,
    );
  }

  flag(name: string): boolean | undefined {
    if (this.named.has(name) && this.get(name)?.value === undefined) return true;
    return this.read(name, 'true or false', (text) => {
      try {
        return parseValue(text, BOOLEAN) === true;
      } catch {
        return undefined;
      }
    });
  }

  private read<Setting>(name: string, expected: string, parse: (text: string) => Setting | undefined): Setting | undefined {
    const option = this.named.get(name);
    if (!option) return undefined;
    const setting = typeof option.value === 'string' ? parse(option.value) : undefined;
    if (setting === undefined) throw invalid(option, expected);
    return setting;
  }
}
