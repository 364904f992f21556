/** How long a child may take to save its work and exit before it is killed. */
export const GRACE_MS = 2000;

export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // The group has already ended.
  }
}
