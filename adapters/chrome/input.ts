import { once } from "node:events";
import type { Protocol } from "devtools-protocol";
import type { Element } from "./element.ts";
import type { Guard } from "./guard.ts";
import * as page from "./in-page.ts";
import type { Tab } from "./tab.ts";

/** With their Windows key codes, by which Chrome knows them on every system. */
export const KEYS = {
  Enter: 13,
  Tab: 9,
  Escape: 27,
  Space: 32,
  Backspace: 8,
  Delete: 46,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
};
export type Key = keyof typeof KEYS;

const CHOOSER_MS = 3000;

/** With real mouse events, at a point where nothing else would take them. */
export async function click(tab: Tab, element: Element): Promise<void> {
  const { session, backendNodeId } = element;
  await session.tell("DOM.scrollIntoViewIfNeeded", { backendNodeId });
  const aim = await element.run(page.aim);
  if (aim.href) tab.activity.noteNavigation(aim.href, false);
  const [quad = []] = (await session.send("DOM.getContentQuads", { backendNodeId })).quads;
  const [left = 0, top = 0, , , right = 0, bottom = 0] = quad;
  const point = { x: left + aim.x * (right - left), y: top + aim.y * (bottom - top) };
  await Promise.all([
    session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point }),
    session.send("Input.dispatchMouseEvent", { type: "mousePressed", ...point, button: "left", clickCount: 1 }),
    // The click may close its own frame before it is acknowledged.
    session.tell("Input.dispatchMouseEvent", { type: "mouseReleased", ...point, button: "left", clickCount: 1 }),
  ]);
}

export async function press(element: Element, code: Key): Promise<void> {
  await element.run(page.focus);
  const text = code === "Enter" ? "\r" : code === "Space" ? " " : undefined;
  const key = { code, key: code === "Space" ? " " : code, windowsVirtualKeyCode: KEYS[code] };
  await element.session.send("Input.dispatchKeyEvent", { type: text ? "keyDown" : "rawKeyDown", ...key, text });
  await element.session.tell("Input.dispatchKeyEvent", { type: "keyUp", ...key });
}

export async function fill(tab: Tab, guard: Guard, fields: Record<string, page.Value>): Promise<string> {
  const steps = Object.entries(fields).map(([ref, value]) => ({ element: tab.refs.get(ref), value }));
  const checks: (() => Promise<string | undefined>)[] = [];
  for (const { element, value } of steps) {
    try {
      const values = await enter(tab, guard, element, value);
      const check = () => element.run(page.difference, value, values).catch(() => "has left the page since it was set");
      checks.push(() => check().then((difference) => difference && `${element.ref} ${difference}.`));
    } catch (error) {
      const progress = checks.length > 0 ? ` The ${checks.length} before it were set.` : "";
      throw new Error((error as Error).message + progress);
    }
  }
  // At the end, since one field may reset another.
  const differences = (await Promise.all(checks.map((check) => check()))).filter(Boolean);
  return [`Read back as given: ${steps.length - differences.length} of ${steps.length}.`, ...differences].join("\n");
}

async function enter(tab: Tab, guard: Guard, element: Element, value: page.Value): Promise<string[]> {
  const { name, values, isSecret } = await element.run(page.plan, value);
  // The guard hears first, since the page may send at the first event.
  tab.activity.entries.push({ name, values: values.filter(Boolean) });
  if (isSecret && value) guard.secrets.add(String(value));
  if (await element.run(page.set, value, values)) {
    if (value === "") await press(element, "Delete");
    else await element.session.send("Input.insertText", { text: String(value) });
    // A field that has gone needs no leaving, and the reading back will tell of it.
    await element.run(page.leave).catch(() => {});
  }
  return values;
}

/** To a file field, or to the one that a click on the element opens. */
export async function upload(tab: Tab, element: Element, files: string[]): Promise<string> {
  const field = (await element.run(page.fileNames)) ? element : await openChooser(tab, element);
  if (files.length > 1 && !(await field.run((input) => input.hasAttribute("multiple")))) {
    throw new Error(`${element.ref} takes one file.`);
  }
  await field.session.send("DOM.setFileInputFiles", { backendNodeId: field.backendNodeId, files });
  const names = await field.run(page.fileNames).catch(() => undefined);
  return names?.length ? `The field holds ${names.join(", ")}.` : "The page took the files and emptied its field.";
}

async function openChooser(tab: Tab, element: Element): Promise<Element> {
  const { session, ref } = element;
  await session.send("Page.setInterceptFileChooserDialog", { enabled: true });
  try {
    const opening = once(session, "Page.fileChooserOpened", { signal: AbortSignal.timeout(CHOOSER_MS) }).catch(
      () => [],
    );
    await click(tab, element);
    const chooser: Protocol.Page.FileChooserOpenedEvent | undefined = (await opening)[0];
    if (!chooser?.backendNodeId) throw new Error(`${ref} is not a file field, and a click on it opened none.`);
    return tab.refs.get(tab.refs.refer(session, chooser.frameId, chooser.backendNodeId));
  } finally {
    void session.tell("Page.setInterceptFileChooserDialog", { enabled: false });
  }
}
