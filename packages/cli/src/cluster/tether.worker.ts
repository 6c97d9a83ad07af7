// A process that runs the program in its arguments for as long as its parent is connected, so that even a parent that
// is killed takes the program with it. It tells the parent `started`, or the code of the error.
import { spawn } from 'node:child_process';

const [program, ...args] = process.argv.slice(2);
const child = spawn(program, args, { stdio: 'inherit' });
const tell = (message = 'unknown error'): void => void process.send?.(message, () => {});

child.once('spawn', () => tell('started'));
child.once('error', ({ code }: NodeJS.ErrnoException) => tell(code));
child.once('exit', () => process.exit());
for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, () => child.kill('SIGKILL'));
if (!process.connected) child.kill('SIGKILL');
