// The errors of the package. A denied snippet is a report instead, and a wrong type a TypeError.

/** The base of the others. */
export class SnipgateError extends Error {
  override name = "SnipgateError";
}

/** There is no such profile, or the policy does not load. */
export class PolicyError extends SnipgateError {
  override name = "PolicyError";
}

/** An argument cannot be used, such as an input that is not the name of a variable. */
export class InputError extends SnipgateError {
  override name = "InputError";
}

/** A reply holds no whole block of Python. The message is worded for the model. */
export class NoCodeError extends SnipgateError {
  override name = "NoCodeError";
}

/** The checker is not loaded, or it failed. Nothing was checked. */
export class UnavailableError extends SnipgateError {
  override name = "UnavailableError";
}
