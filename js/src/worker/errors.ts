import { InputError, PolicyError, UnavailableError } from "../errors.js";

/** The worker could not be reached, turned a request away, or gave no usable answer. */
export class WorkerError extends UnavailableError {
  override name = "WorkerError";

  constructor(
    readonly type: "worker-unreachable" | "worker-refused" | "worker-answer" | "worker-too-old",
    message: string,
    readonly rejection?: Rejection,
  ) {
    super(message);
  }
}

/** Why a worker turned a request away. */
export interface Rejection {
  /** As in its openapi.yaml, such as `unauthorized` or `daily-runs`. */
  readonly type: string;
  readonly httpStatus: number;
  /** In seconds; null if the same request will not succeed later. */
  readonly retryAfter: number | null;
}

/** Tells a mistake in the arguments from trouble with the worker. */
export function errorForCaller(error: WorkerError): Error {
  const { type = "", httpStatus } = error.rejection ?? {};
  if (["unknown-profile", "profile-not-permitted"].includes(type)) {
    return new PolicyError(error.message);
  }
  return httpStatus === 400 || httpStatus === 413 ? new InputError(error.message) : error;
}
