import * as Switch from "@radix-ui/react-switch";
import type { AdapterSummary } from "../../../adapter/catalog.ts";
import { call, useAction } from "../api.ts";
import { Badge } from "../parts/badge.tsx";
import { Problem, Spinner } from "../parts/states.tsx";

const TONES = { enabled: "good", disabled: "plain", edited: "warn", damaged: "bad" } as const;

export function Status({ status, isShipped }: Pick<AdapterSummary, "status" | "isShipped">) {
  return (
    <>
      <Badge tone={TONES[status]}>{status}</Badge>
      {isShipped && <span className="text-muted text-xs">ships with Relay</span>}
    </>
  );
}

/** It belongs at the end of a row that wraps. */
export function Enabled({ name, status }: Pick<AdapterSummary, "name" | "status">) {
  const { run, isBusy, error } = useAction();
  return (
    <>
      <span className="ml-auto">{isBusy && <Spinner />}</span>
      <Switch.Root
        aria-label={`Enable ${name}`}
        checked={status === "enabled"}
        disabled={status === "damaged" || status === "edited"}
        onCheckedChange={(isEnabled) => isBusy || run(() => call("enable", { name, isEnabled }))}
        className="relative z-1 h-6 w-10 cursor-pointer rounded-full bg-muted/40 p-0.5 transition-colors disabled:opacity-50 aria-checked:bg-accent"
      >
        <Switch.Thumb className="block size-5 rounded-full bg-page shadow-sm transition-transform data-[state=checked]:translate-x-4" />
      </Switch.Root>
      {error && (
        <div className="w-full">
          <Problem text={error} />
        </div>
      )}
    </>
  );
}

export function Untried({ warnings }: { warnings: string[] }) {
  return warnings.map((warning) => (
    <p key={warning} className="wrap-anywhere text-warn">
      Not tried against the application: {warning}
    </p>
  ));
}
