import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { PlanisphereError } from '@planisphere/cascades';
import type { SharedHeap } from '../memory/reachable-memory.js';
import { type Address, attachSlab, type SharedSlab } from '../memory/slabs.js';
import { useHeap } from '../simd/heap.js';
import { type JobContext, Mailbox, type Movable, type TaskMessage, type WorkerMessage } from './job.js';

type JobModule = Record<string, (argument: unknown, context: JobContext) => unknown>;

const USUAL_PAGE_BYTES = 2 ** 18;

const setup: { mailbox: SharedArrayBuffer; slabPort: MessagePort; heap: SharedHeap; reachesSlabs: boolean } =
  workerData;
const mailbox = new Mailbox(setup.mailbox);
const modules = new Map<string, JobModule>();

function send(message: WorkerMessage, moved?: readonly ArrayBuffer[]): void {
  parentPort?.postMessage(message, moved);
}

function attachNewSlabs(): void {
  for (let next = receiveMessageOnPort(setup.slabPort); next; next = receiveMessageOnPort(setup.slabPort)) {
    const slab: SharedSlab = next.message;
    attachSlab(slab, slab.isInWasm && setup.reachesSlabs);
  }
}

function checkCancelled(): void {
  if (mailbox.cancelled) throw new PlanisphereError('CANCELLED', 'The task was cancelled');
}

/** If memory has run out, the main thread keeps that error and cancels the run. */
function allocate(bytes: number, scratch: boolean): Address {
  send({ kind: 'allocate', bytes, scratch });
  const address = mailbox.awaitReply();
  checkCancelled();
  attachNewSlabs();
  return address;
}

function contextFor({ granted }: TaskMessage): JobContext {
  let unused = granted;
  const allocateScratch = (bytes: number): Address => {
    const block = unused;
    unused = undefined;
    return block && bytes <= block.bytes ? block.address : allocate(bytes, true);
  };
  return {
    allocate: (bytes) => allocate(bytes, false),
    scratch: { allocate: allocateScratch },
    scratchPageBytes: granted?.bytes ?? USUAL_PAGE_BYTES,
    checkCancelled,
  };
}

async function runTask(task: TaskMessage): Promise<void> {
  try {
    attachNewSlabs();
    const module: JobModule = modules.get(task.module) ?? (await import(task.module));
    modules.set(task.module, module);
    const result = await module[task.export](task.argument, contextFor(task));
    send({ kind: 'done', result }, (result as Movable | undefined)?.movedBuffers);
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    const code = error instanceof PlanisphereError ? error.code : 'INTERNAL';
    send({ kind: 'failed', code, message: error.message, stack: error.stack });
  }
}

useHeap(setup.heap);
parentPort?.on('message', (task: TaskMessage) => void runTask(task));
