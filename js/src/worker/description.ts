// Has the worker describe a tool, since only the worker knows the policy and the libraries.
import { PolicyError } from "../errors.js";
import { type Connection, malformedAnswer } from "./connection.js";
import { WorkerError } from "./errors.js";
import { runJob, throwIfBadInput } from "./job.js";
import { Result } from "./result.js";
import { type Input, Supplies } from "./supplies.js";

// A table is read only in the sandbox, so its columns take a run. If that run is not to be had, the
// model is told of the table without them.
async function columnsOf(connection: Connection, variable: string, input: Input) {
  const source = `df = ${variable}.dtypes.astype(str).reset_index()`;
  const supplies = new Supplies(new Map([[variable, input]]));
  // It could be held for approval.
  const signal = AbortSignal.timeout(30_000);
  try {
    const { document } = await runJob(connection, { source, profile: "data" }, supplies, signal);
    throwIfBadInput(document);
    return new Result(document).table
      ?.rows()
      .map((row) => ({ name: String(row[0] ?? ""), type: String(row.at(-1)) }));
  } catch (error) {
    if (error instanceof PolicyError) return undefined;
    throw error;
  }
}

export async function describeTool(
  connection: Connection,
  fields: { profile: string | undefined; session?: string },
  supplies: Supplies,
): Promise<string> {
  const inputs = [];
  for (const [variable, input] of supplies.inputs) {
    const isTable = input.type === "DataFrame";
    const columns = isTable ? await columnsOf(connection, variable, input) : undefined;
    inputs.push({ variable, type: input.type, columns });
  }
  const body = JSON.stringify({ ...fields, inputs, files: [...supplies.files.keys()] });
  const { description } = await connection
    .document({ method: "POST", path: "/v1/tool", body })
    .catch((error) => {
      throw error instanceof WorkerError && error.rejection?.type === "not-found"
        ? new WorkerError("worker-too-old", "The worker is too old to describe a tool.")
        : error;
    });
  if (typeof description !== "string") throw malformedAnswer();
  return description;
}
