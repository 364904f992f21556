import type { Ending } from "../../../harness/events.ts";
import { counted } from "../../../system/text.ts";
import { isOpenRequest, type Run } from "../../live.ts";
import { call, live } from "../api.ts";
import { useCell } from "../cell.ts";
import { useLabel } from "../overview.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Problem, Spinner } from "../parts/states.tsx";
import { addToDraft } from "../place.ts";
import { focusPrompt } from "./focus.ts";

interface Props {
  harness: string;
  run: Run | undefined;
}

const LINE = "flex min-h-8 items-center gap-2 text-muted text-sm";
const PHASES: Partial<Record<Run["phase"], string>> = {
  working: "Working…",
  retrying: "Retrying…",
  stopping: "Stopping…",
};

/** How a turn ended, unless it was answered. */
export function Outcome({ ending: { outcome, error, resetsAt }, harness, run }: Props & { ending: Ending }) {
  const label = useLabel(harness);
  if (outcome === "answered") return null;
  const until = resetsAt
    ? ` until ${new Date(resetsAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`
    : "";
  const problem = {
    interrupted: undefined,
    failed: error ? `The turn failed: ${error}.` : "The turn failed.",
    limited: `${label} has hit a usage limit${until}. Another harness can go on from here.`,
  }[outcome];

  // A prompt that never ran is in no store, so this is the only place that has it.
  const unsent = run?.turns.length === 0 ? run : undefined;
  const takeBack = ({ id, task, prompt }: Run): void => {
    addToDraft(task, prompt);
    act("dismiss", id);
  };
  return (
    <>
      {problem ? (
        <Problem text={problem} />
      ) : (
        <p className={LINE}>
          <Icon name="stop" />
          Stopped
        </p>
      )}
      {unsent && (
        <div className="flex gap-2 text-sm">
          <Button onClick={() => takeBack(unsent)}>Edit the prompt</Button>
          <Button variant="ghost" onClick={() => act("dismiss", unsent.id)}>
            Discard it
          </Button>
        </div>
      )}
    </>
  );
}

/** Where a turn that has not ended stands. One with no run was begun by a terminal or an adapter. */
export function Progress({ harness, run }: Props) {
  const label = useLabel(harness);
  const ahead = useCell(live, ({ runs }) => {
    const line = runs.filter(({ checkout, phase }) => checkout === run?.checkout && phase !== "ended");
    return line.findIndex(({ id }) => id === run?.id) + Number(line[0]?.phase === "waiting");
  });
  if (run?.parts.some(isOpenRequest)) return null;
  if (run?.phase === "waiting" || (run?.phase === "queued" && ahead > 0)) {
    return (
      <div className={LINE}>
        <Icon name="clock" />
        Queued behind {counted(ahead, "turn")} in this checkout
        <Button variant="ghost" onClick={() => act("stop", run.id)}>
          Cancel
        </Button>
      </div>
    );
  }
  return (
    <p className={LINE}>
      <Spinner />
      {run ? (PHASES[run.phase] ?? `Starting ${label}…`) : "Working outside this page…"}
    </p>
  );
}

function act(name: "stop" | "dismiss", id: string): void {
  focusPrompt();
  void call(name, { id });
}
