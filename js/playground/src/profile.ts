// The profile chooser only shows and rewrites the policy's `extends`, so the two never disagree.

// Before the first table, since a key after that is the table's.
const EXTENDS = /^[ \t]*(?:\[|(["']?)extends\1[ \t]*=[ \t]*("[^"\n]*"|'[^'\n]*')?)/m;

export function profileIn(policy: string): string | undefined {
  return EXTENDS.exec(policy)?.[2]?.slice(1, -1);
}

export function withProfile(policy: string, profile: string): string {
  const line = `extends = "${profile}"`;
  const hasKey = EXTENDS.exec(policy)?.[1] !== undefined;
  return hasKey ? policy.replace(EXTENDS, line) : `${line}\n${policy}`;
}
