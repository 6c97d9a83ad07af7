// Temporal bundles this module and runs it in its sandbox. It may import nothing of Node's, and no other package.
import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { MAX_HISTORY_BYTES, MAX_HISTORY_EVENTS } from './limits.js';
import { workerQueue } from './names.js';
import {
  type FrontEndActivities,
  RUNNING_QUERY,
  type TaskOrder,
  WAKE_SIGNAL,
  type WorkerActivities,
  type WorkflowInput,
} from './protocol.js';
import { type Launch, QueryDriver } from './query-driver.js';

/** A local activity runs within the workflow's own turn, so asking the scheduler costs no trip to the server. */
const { consult } = proxyLocalActivities<FrontEndActivities>({
  startToCloseTimeout: '1 minute',
  retry: { maximumAttempts: 3 },
});

function launch(worker: string, order: TaskOrder): Launch {
  const { runTask } = proxyActivities<WorkerActivities>({
    taskQueue: workerQueue(worker),
    summary: `task ${order.task.template}.${order.task.partition}, attempt ${order.attempt}`,
    scheduleToStartTimeout: '20 seconds',
    // The front end notices a dead worker sooner. This is for a task that was lost on its way, or a worker cut off.
    heartbeatTimeout: '8 seconds',
    startToCloseTimeout: '7 days',
    // A retry would go to the same worker's queue. The state machine makes the next attempt, which is placed anew.
    retry: { maximumAttempts: 1 },
    cancellationType: ActivityCancellationType.TRY_CANCEL,
  });
  const scope = new CancellationScope();
  const ended = scope
    .run(() => runTask(order))
    .catch((error: Error) => {
      const { message } = (error instanceof ActivityFailure && error.cause) || error;
      const isTimeout = error.cause instanceof TimeoutFailure;
      return { kind: 'broken', cause: isTimeout ? 'timeout' : 'fault', message: `${message} on ${worker}` } as const;
    });
  return { ended, stop: () => scope.cancel() };
}

function isHistoryLong(): boolean {
  const { continueAsNewSuggested, historyLength, historySize } = workflowInfo();
  return continueAsNewSuggested || historyLength > MAX_HISTORY_EVENTS || historySize > MAX_HISTORY_BYTES;
}

/** One query: its state machine, with an activity for each attempt at a task. */
export async function planisphereQuery(input: WorkflowInput): Promise<void> {
  const driver = new QueryDriver(input, launch);
  setHandler(defineSignal(WAKE_SIGNAL), () => driver.wake());
  setHandler(defineQuery(RUNNING_QUERY), () => driver.running);
  for (;;) {
    // Activities do not pass to a new run, so those that have started must end first.
    if (isHistoryLong()) driver.pause();
    const advice = await consult(driver.report());
    if (advice.kind === 'end') break;
    driver.follow(advice);
    if (driver.carried) await continueAsNew<typeof planisphereQuery>({ ...input, carried: driver.carried });
    await condition(() => driver.hasNews);
  }
  const { outcome } = driver;
  if (outcome?.kind === 'failed') throw ApplicationFailure.nonRetryable(outcome.message, driver.code);
  if (outcome?.kind !== 'succeeded') throw ApplicationFailure.nonRetryable('Its front end stopped it', 'CANCELLED');
}
