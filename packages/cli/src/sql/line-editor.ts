import { createInterface, type Interface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { HISTORY_SIZE, historyEntries, type HistoryFile } from './history.js';

/** Node's line editor, with type-ahead that Ctrl-C discards and a history of whole statements. */
export class LineEditor {
  onInterrupt: (() => void) | undefined;
  private readonly editor: Interface;
  private readonly history: string[];
  /** The list that the arrow keys walk. Node adds every line to it, and lets listeners change it. */
  private recallable: string[];
  private typedAhead: string[] = [];
  private closed = false;
  private wake: (() => void) | undefined;

  constructor(
    input: Readable,
    private readonly screen: Writable,
    private readonly historyFile: HistoryFile,
  ) {
    this.history = historyFile.read();
    this.recallable = [...this.history];
    this.editor = createInterface({ input, output: screen, history: this.recallable, historySize: HISTORY_SIZE })
      .on('history', (entries) => (this.recallable = entries))
      .on('SIGINT', () => this.interrupt())
      .on('line', (line) => {
        this.typedAhead.push(line);
        this.wake?.();
      })
      .on('close', () => {
        this.closed = true;
        this.wake?.();
      });
  }

  /** The next line, or undefined at the end of the input. */
  async read(prompt: string): Promise<string | undefined> {
    while (this.typedAhead.length === 0 && !this.closed) {
      this.editor.setPrompt(prompt);
      this.editor.prompt(true);
      await new Promise<void>((resolve) => (this.wake = resolve));
      if (this.closed && this.typedAhead.length === 0) this.screen.write('\n');
    }
    return this.typedAhead.shift();
  }

  interrupt(): void {
    this.typedAhead = [];
    this.onInterrupt?.();
  }

  /** Drops what is on the line, and prompts again beneath it. */
  startAfresh(prompt: string): void {
    this.editor.write(null, { ctrl: true, name: 'e' });
    this.screen.write('^C\n');
    this.editor.setPrompt(prompt);
    this.editor.write(null, { ctrl: true, name: 'u' });
  }

  remember(lines: readonly string[]): void {
    const entries = historyEntries(lines).filter((entry) => entry !== this.history[0]);
    this.historyFile.append(entries);
    this.history.unshift(...entries.slice(-HISTORY_SIZE).reverse());
    this.history.splice(HISTORY_SIZE);
    this.recallable.splice(0, Infinity, ...this.history);
  }

  close(): void {
    this.editor.close();
  }
}
