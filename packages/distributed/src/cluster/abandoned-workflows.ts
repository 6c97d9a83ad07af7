import { frontEndOfQueue, WORKFLOW_TYPE, workflowPrefix } from './names.js';
import { RUNNING_QUERY } from './protocol.js';
import type { Temporal } from './temporal.js';

const MAX_AT_ONCE = 1000;
const ANSWER_MS = 8000;

/** The ids of a pool's running workflows, by their front ends. */
async function runningWorkflows(temporal: Temporal, pool: string): Promise<Map<string, string[]>> {
  const query = `WorkflowType = '${WORKFLOW_TYPE}' AND ExecutionStatus = 'Running' AND WorkflowId STARTS_WITH '${workflowPrefix(pool)}'`;
  const { executions } = await temporal.call(({ workflowService, options: { namespace } }) =>
    workflowService.listWorkflowExecutions({ namespace, query, pageSize: MAX_AT_ONCE }),
  );
  const workflows = new Map<string, string[]>();
  for (const { taskQueue, execution } of executions) {
    const frontEnd = frontEndOfQueue(taskQueue ?? '');
    workflows.set(frontEnd, [...(workflows.get(frontEnd) ?? []), execution?.workflowId ?? '']);
  }
  return workflows;
}

function isAnswered(temporal: Temporal, workflowId: string): Promise<boolean> {
  return temporal
    .call(({ workflow }) => workflow.getHandle(workflowId).query(RUNNING_QUERY), ANSWER_MS)
    .then(
      () => true,
      () => false,
    );
}

/**
 * Only its own front end runs a workflow, so those of a dead one would stay open for ever. This ends the ones whose
 * front end is not heard from here and does not answer through Temporal either, and gives their number.
 */
export async function endAbandonedWorkflows(
  temporal: Temporal,
  pool: string,
  isHeardFrom: (frontEnd: string) => boolean,
): Promise<number> {
  let ended = 0;
  for (const [frontEnd, workflowIds] of await runningWorkflows(temporal, pool)) {
    if (isHeardFrom(frontEnd) || (await isAnswered(temporal, workflowIds[0])) || isHeardFrom(frontEnd)) continue;
    for (const workflowId of workflowIds) {
      try {
        await temporal.call(({ workflow }) => workflow.getHandle(workflowId).terminate('Its front end is gone'));
        ended++;
      } catch (error) {
        // Another worker was first.
        if (!(error instanceof temporal.sdk.client.WorkflowNotFoundError)) throw error;
      }
    }
  }
  return ended;
}
