/** All that the reader can change, and that a link holds. */
export interface State {
  readonly snippet: string;
  /** A cell that ran to its end before the snippet. If it is blank, there is no session. */
  readonly earlier: string;
  /** TOML. Its `extends` is the profile. */
  readonly policy: string;
  /** Names, with commas or spaces between them. */
  readonly inputs: string;
}

export const FIELDS = ["snippet", "earlier", "policy", "inputs"] as const;

/** The fields that have an editor. */
export type Source = "snippet" | "earlier" | "policy";
