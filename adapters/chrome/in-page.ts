// Functions for `Element.run`. Each travels to the page as text, so it can use nothing else in this file.

export type Value = string | boolean | string[];

/** Where a click would reach the node, as fractions of its first box, and the link that it is in. */
export function aim(node: Node): { x: number; y: number; href: string | undefined } {
  const element = node instanceof Element ? node : (node.parentElement ?? (node.parentNode as ShadowRoot).host);
  if (element.matches(":disabled")) throw new Error("It is disabled.");
  const range = new Range();
  range.selectNode(node);
  const box = [...(node instanceof Element ? node : range).getClientRects()].find(
    (each) => each.width * each.height > 0,
  );
  if (!box) throw new Error("It is not visible.");

  let obstacle: Element | null = null;
  const reaches = (target: Element, x: number, y: number): boolean => {
    const hit = (target.getRootNode() as Document | ShadowRoot).elementFromPoint(x, y);
    obstacle = hit;
    const isSlotted = [...target.querySelectorAll("slot")].some((slot) =>
      slot.assignedNodes().some((each) => each.contains(hit) || each.parentNode === hit),
    );
    if (!(target.contains(hit) || isSlotted || hit?.closest("label")?.control === target)) return false;
    const frame = target.ownerDocument.defaultView?.frameElement;
    if (!frame) return true;
    const { left, top } = frame.getBoundingClientRect();
    return reaches(frame, left + frame.clientLeft + x, top + frame.clientTop + y);
  };
  for (const y of [0.5, 0.15, 0.85]) {
    for (const x of [0.5, 0.15, 0.85]) {
      if (!reaches(element, box.left + x * box.width, box.top + y * box.height)) continue;
      return { x, y, href: element.closest("a")?.href };
    }
  }
  const { localName = "something", textContent } = obstacle ?? ({} as Partial<Element>);
  throw new Error(`It is covered by ${localName} ${JSON.stringify(textContent?.trim().slice(0, 80) ?? "")}.`);
}

export function focus(element: HTMLElement): void {
  element.focus?.();
  const { activeElement } = element.getRootNode() as Document | ShadowRoot;
  if (activeElement !== element) throw new Error("It does not take the keyboard's focus.");
}

/** What a field will send once it has the value. Throws if it cannot take it. */
export function plan(field: HTMLElement, value: Value): { name: string; values: string[]; isSecret: boolean } {
  const { name = "", type, readOnly } = field as HTMLInputElement;
  if (field.matches?.(":disabled") || readOnly) throw new Error("It is disabled or read-only.");
  const isCheckable = type === "checkbox" || type === "radio" || typeof field.ariaChecked === "string";
  if (isCheckable !== (typeof value === "boolean"))
    throw new Error(`It takes ${isCheckable ? "true or false" : "text"}.`);
  if (isCheckable) return { name, values: [], isSecret: false };
  const wanted = [value].flat().map(String);
  if (Array.isArray(value) && type !== "select-multiple") throw new Error("It takes one value.");
  if (field instanceof HTMLSelectElement) {
    const options = [...field.options].filter((option) => !option.disabled);
    const values = wanted.map((text) => {
      const option = options.find(({ label }) => label === text) ?? options.find(({ value }) => value === text);
      if (option) return option.value;
      throw new Error(
        `It has no option ${JSON.stringify(text)}: ${JSON.stringify(options.map(({ label }) => label))}.`,
      );
    });
    return { name, values, isSecret: false };
  }
  const isTextual = field.matches?.("textarea, input:not([type=file], [type=submit], [type=button], [type=image])");
  if (!isTextual && !field.isContentEditable) throw new Error("It is not a field to fill. Click it, or upload to it.");
  return { name, values: wanted, isSecret: type === "password" };
}

/** Sets a field that is not typed into. In one that is, selects all and returns true. */
export function set(field: HTMLElement, value: Value, values: string[]): boolean {
  const input = field as HTMLInputElement;
  if (typeof value === "boolean") {
    if ((input.checked ?? field.ariaChecked === "true") !== value) field.click();
    return false;
  }
  if (field instanceof HTMLSelectElement) {
    for (const option of field.options) option.selected = values.includes(option.value);
  } else if (/^(date|time|datetime-local|month|week|color|range)$/.test(input.type)) {
    // From this world the setter is the browser's own, not the one by which React would ignore the change.
    input.value = String(value);
  } else {
    field.focus();
    if ((field.getRootNode() as Document).activeElement !== field) throw new Error("It does not take the focus.");
    if (field.isContentEditable) getSelection()?.selectAllChildren(field);
    else input.select();
    return true;
  }
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return false;
}

/** Leaving a field fires its `change`. One that offers suggestions would lose them. */
export function leave(field: HTMLElement): void {
  if (field.role !== "combobox") field.blur();
}

/** What a field holds, if that is not what was asked for, and what the browser finds wrong with it. */
export function difference(field: HTMLElement, value: Value, values: string[]): string | undefined {
  const input = field as HTMLInputElement;
  const [actual, wanted] =
    typeof value === "boolean"
      ? [input.checked ?? field.ariaChecked === "true", value]
      : field instanceof HTMLSelectElement
        ? [[...field.selectedOptions].map((option) => option.value).sort(), values.toSorted()]
        : field.isContentEditable
          ? [field.textContent, String(value)].map((text) => text.replace(/\s/g, ""))
          : [input.value, value];
  if (JSON.stringify(actual) !== JSON.stringify(wanted)) {
    return `holds ${input.type === "password" ? "something else" : JSON.stringify(actual)}`;
  }
  return input.validationMessage ? `is set, but invalid: ${input.validationMessage}` : undefined;
}

/** The names of a file field's files. Nothing for any other element. */
export function fileNames(field: HTMLElement): string[] | undefined {
  const { files } = field as HTMLInputElement;
  return files ? [...files].map(({ name }) => name) : undefined;
}
