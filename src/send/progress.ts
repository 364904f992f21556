import type { Permissions, PostProgress } from "../harness/harness.ts";

/** How far a message has got. It is kept up to date, so that it is right whenever the send is cut off. */
export class Progress {
  /** The target's full id. */
  session: string | undefined;
  isHosted = false;
  /** It has been offered to an open session. */
  isAttempted = false;
  /** That session has taken it. */
  isAccepted = false;
  /** From here on, sending it again could deliver it twice. */
  mayHaveArrived = false;
  /** It has been seen in the target's own history. */
  isPersisted = false;
  itemId: string | undefined;
  permissions: Permissions | undefined;
  model: string | undefined;

  follow(report: PostProgress): void {
    this.isAttempted = true;
    if (report.step === "attempted") this.permissions = report.permissions;
    else this.isAccepted = true;
    if (report.step === "accepted") this.itemId = report.itemId;
    if (report.step === "persisted") this.isPersisted = true;
  }
}
