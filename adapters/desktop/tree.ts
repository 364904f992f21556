import type { Element } from "@crowecawcaw/xa11y";
import { processesOf } from "./grants.ts";

export interface Control {
  ref: string;
  depth: number;
  element: Element;
}

const MAX_CONTROLS = 2000;
const MAX_VALUE = 2000;

/** By what identifies an element. A ref is never given to another. */
const refs = new Map<string, string>();
const appOfRef = new Map<string, string>();

/** All that an application shows, in reading order. */
export async function controlsOf(app: string): Promise<Control[]> {
  const controls: Control[] = [];
  const visit = async (parent: Element, path: string, depth: number) => {
    // A window may close while it is being read.
    for (const [index, element] of (await parent.children().catch(() => [])).entries()) {
      // An application can embed another's window.
      if (controls.length === MAX_CONTROLS || !element.visible || element.pid !== parent.pid) continue;
      const place = `${path}/${index} ${element.role} ${element.name}`;
      const isMereBox = element.role === "group" && !element.name;
      if (!isMereBox) {
        // On macOS the id is the developer's, which several elements may share.
        const key = process.platform === "linux" && element.stableId ? `${element.pid} ${element.stableId}` : place;
        const ref = refs.getOrInsert(key, `d${refs.size + 1}`);
        appOfRef.set(ref, app);
        controls.push({ ref, depth, element });
      }
      await visit(element, place, isMereBox ? depth : depth + 1);
    }
  };
  for (const each of await processesOf(app)) await visit(each.asElement(), `${each.pid}`, 0);
  return controls;
}

/** Looks the element up anew, among its application's own. */
export async function locate(ref: string): Promise<{ app: string; element: Element; controls: Control[] }> {
  const app = appOfRef.get(ref);
  const controls = app ? await controlsOf(app) : [];
  const element = controls.find((control) => control.ref === ref)?.element;
  if (!app || !element) throw new Error(`Nothing on the screen has the ref ${ref}. Read the tree again.`);
  if (!element.enabled) throw new Error(`${ref} is disabled.`);
  return { app, element, controls };
}

export function render(controls: Control[]): string {
  const lines = controls.map((control) => " ".repeat(control.depth) + describe(control));
  return [...lines, ...(controls.length === MAX_CONTROLS ? [`… cut at ${MAX_CONTROLS} elements`] : [])].join("\n");
}

export function describe({ ref, element }: Control): string {
  const { role, name, value, checked, selected, expanded, enabled } = element;
  return [
    ref,
    role,
    name && JSON.stringify(name),
    value && value !== name && `= ${JSON.stringify(value.slice(0, MAX_VALUE))}${value.length > MAX_VALUE ? "…" : ""}`,
    checked && checked !== "off" && (checked === "on" ? "checked" : checked),
    selected && "selected",
    expanded && "expanded",
    !enabled && "disabled",
  ]
    .filter(Boolean)
    .join(" ");
}
