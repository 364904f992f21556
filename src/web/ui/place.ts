import { Cell, storedCell } from "./cell.ts";

/** Stands for the task that the next prompt will begin, and for the adapter that is being made. No id or name is this. */
export const NEW = "+";

/** Where the user is, as the fragment has it: `task/ID`, `adapters`, `adapters/NAME`, `adapters/+/NAME` or `artifacts`. */
export const place = new Cell(placeInLink());
addEventListener("hashchange", () => place.set(placeInLink()));

export function linkTo(...parts: string[]): string {
  return `#/${parts.join("/")}`;
}

export function go(parts: string[], { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", linkTo(...parts));
  place.set(parts);
}

function placeInLink(): string[] {
  return location.hash.split("/").slice(1).filter(Boolean);
}

export interface Tab {
  id: string;
  title: string;
}

/** The open tasks. */
export const tabs = storedCell<Tab[]>(sessionStorage, "tabs", []);
/** The task that was shown last. */
export const lastTask = storedCell<string | null>(sessionStorage, "task", null);
/** What has been typed and not sent, by task. */
export const drafts = storedCell<Record<string, string>>(sessionStorage, "drafts", {});

export function openTab(tab: Tab): void {
  const index = tabs.value.findIndex(({ id }) => id === tab.id);
  tabs.set(index < 0 ? [...tabs.value, tab] : tabs.value.with(index, tab));
}

export function closeTab(id: string): void {
  const index = tabs.value.findIndex((tab) => tab.id === id);
  tabs.set(tabs.value.filter((tab) => tab.id !== id));
  if (lastTask.value === id) go(["task", (tabs.value[index] ?? tabs.value.at(-1))?.id ?? NEW]);
}

export function setDraft(task: string, text: string): void {
  drafts.set({ ...drafts.value, [task]: text });
}

export function addToDraft(task: string, text: string): void {
  setDraft(task, [drafts.value[task]?.trimEnd(), text].filter(Boolean).join("\n\n"));
}
