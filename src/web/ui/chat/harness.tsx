import * as RadioGroup from "@radix-ui/react-radio-group";
import { useQuery } from "../api.ts";
import { useLabel, useOverview } from "../overview.ts";
import { Button } from "../parts/button.tsx";
import { useShortcut } from "../shortcuts.ts";

const DOTS = ["bg-emerald-500", "bg-sky-500", "bg-orange-500"];

export function HarnessName({ name }: { name: string }) {
  const index = useOverview().harnesses.findIndex((harness) => harness.name === name);
  return (
    <span className="flex items-center gap-1.5 whitespace-nowrap">
      <span className={`size-2 rounded-full ${DOTS[index] ?? "bg-muted"}`} />
      {useLabel(name)}
    </span>
  );
}

/** The installed harnesses of the ring, and the first of `wanted` that is among them, or else the first of all. */
export function useOffered(...wanted: (string | undefined)[]): { offered: string[]; harness: string | undefined } {
  const { offered } = useOverview();
  return { offered, harness: [...wanted, ...offered].find((name) => name && offered.includes(name)) };
}

export const NO_HARNESS = "No harness is installed. Run `relay doctor` to see how to get one.";

export function HarnessPicker({ value, onChange }: { value: string; onChange(harness: string): void }) {
  const { offered } = useOffered();
  useShortcut("nextHarness", () => onChange(offered[(offered.indexOf(value) + 1) % offered.length] ?? value));
  return (
    <RadioGroup.Root
      aria-label="Harness"
      value={value}
      onValueChange={onChange}
      className="flex w-fit rounded-lg bg-fill p-0.5"
    >
      {offered.map((name) => (
        <RadioGroup.Item
          key={name}
          value={name}
          className="h-7 cursor-pointer rounded-md px-2.5 font-medium text-muted text-xs hover:text-ink aria-checked:bg-card aria-checked:text-ink aria-checked:shadow-sm"
        >
          <HarnessName name={name} />
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}

interface ModelProps {
  task?: string | undefined;
  harness: string;
  /** Null is the harness's default. */
  value: string | null;
  onChange(model: string | null): void;
}

/** Listing the models starts the harness, so it is ready by the time that the prompt has been typed. */
export function ModelPicker({ task, harness, value, onChange }: ModelProps) {
  const { data: models = [], error, retry } = useQuery("models", { task, harness });
  const usual = models.find(({ isDefault }) => isDefault);
  const others = models.filter((model) => model !== usual);
  const chosen = value === usual?.id ? null : value;
  return (
    <>
      <select
        aria-label="Model"
        className="field-sizing-content h-8 min-w-0 max-w-52 cursor-pointer truncate rounded-lg px-2 text-muted text-xs hover:bg-fill"
        value={chosen ?? ""}
        onChange={(event) => onChange(event.target.value || null)}
      >
        <option value="">{usual?.label ?? "Default model"}</option>
        {chosen && !others.some(({ id }) => id === chosen) && <option>{chosen}</option>}
        {others.map(({ id, label }) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </select>
      {error && (
        <Button variant="ghost" title={error} className="text-xs" onClick={retry}>
          No model list: try again
        </Button>
      )}
    </>
  );
}
