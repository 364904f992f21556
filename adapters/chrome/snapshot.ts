import type { Protocol } from "devtools-protocol";
import type { Session } from "./cdp.ts";
import type { Tab } from "./tab.ts";

type Node = Protocol.Accessibility.AXNode;

export interface Line {
  depth: number;
  kind: "text" | "field" | "group" | "other";
  text: string;
  /** The words that a reader sees. */
  words: string;
}

const roles = (names: string) => new Set(names.split(" "));
const FIELDS = roles(
  "textbox searchbox spinbutton combobox listbox checkbox radio switch slider Date DateTime InputTime ColorWell",
);
const CONTROLS = roles("button link option tab menuitem menuitemcheckbox menuitemradio treeitem DisclosureTriangle");
const GROUPS = roles("form group radiogroup dialog alertdialog Iframe");
const LANDMARKS = roles("navigation main table row alert status menu tablist region");
const STATES = ["checked", "pressed", "selected", "expanded", "disabled", "readonly", "required", "invalid"];
const MAX_OPTIONS = 30;

/** A tab as lines of an outline, from the accessibility trees of its frames, which reach into shadow DOM. */
export function outline(tab: Tab): Promise<Line[]> {
  return outlineFrame(tab, tab.session, tab.targetId, 0);
}

export function render(lines: Line[]): string {
  return lines.map(({ depth, text }) => " ".repeat(depth) + text).join("\n");
}

async function outlineFrame(tab: Tab, session: Session, frameId: string, start: number): Promise<Line[]> {
  const { nodes } = await session.send("Accessibility.getFullAXTree", { frameId });
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));
  const childrenOf = (node: Node) => (node.childIds ?? []).flatMap((id) => byId.get(id) ?? []);
  const descendants = (node: Node): Node[] => childrenOf(node).flatMap((child) => [child, ...descendants(child)]);
  // A label is not shown twice.
  const labels = new Set(nodes.flatMap((node) => related(node, "labelledby")));
  const parts: (Line | Promise<Line[]>)[] = [];

  const visit = (node: Node, depth: number) => {
    const role: string = node.ignored ? "" : (node.role?.value ?? "");
    const name = nameOf(node);
    const refer = ({ backendDOMNodeId: id }: Node) => (id ? `${tab.refs.refer(session, frameId, id)} ` : "");
    const add = (kind: Line["kind"], text: string, words = name) => void parts.push({ depth, kind, text, words });
    const title = name ? `${role} ${JSON.stringify(name)}` : role;

    if (role === "StaticText") {
      // Any text may turn out to be a control, such as a div with a click handler.

      return name && add("text", refer(node) + JSON.stringify(name));
    }
    if (role === "ListMarker" || (["LabelText", "Legend"].includes(role) && labels.has(node.backendDOMNodeId))) {
      for (const child of childrenOf(node)) if (child.role?.value !== "StaticText") visit(child, depth);
      return;
    }
    if (FIELDS.has(role) || (property(node, "editable") && property(node, "focusable"))) {
      const isSelect = childrenOf(node).some((child) => child.role?.value === "MenuListPopup");
      const options = isSelect ? descendants(node).filter((child) => child.role?.value === "option") : [];
      add("field", refer(node) + title + stateOf(node) + listOptions(options));
      if (role !== "listbox") return;
    } else if (CONTROLS.has(role) || role === "heading" || (role === "image" && name)) {
      add(role === "option" || node.value ? "field" : "other", refer(node) + title + stateOf(node));
      if (role !== "treeitem" && !descendants(node).some((child) => CONTROLS.has(child.role?.value))) return;
    } else if (GROUPS.has(role) || LANDMARKS.has(role)) add(GROUPS.has(role) ? "group" : "other", title, "");
    else if (role === "generic" && property(node, "focusable")) add("other", refer(node) + title);
    else depth--;

    if (role === "Iframe") parts.push(outlineChild(tab, session, node, depth + 1));
    for (const child of childrenOf(node)) visit(child, depth + 1);
  };
  const root = nodes.find((node) => !node.parentId);
  if (root) visit(root, start);
  return (await Promise.all(parts)).flat();
}

async function outlineChild(tab: Tab, parent: Session, { backendDOMNodeId }: Node, depth: number): Promise<Line[]> {
  try {
    const { frameId = "" } = (await parent.send("DOM.describeNode", { backendNodeId: backendDOMNodeId })).node;
    return await outlineFrame(tab, tab.frames.get(frameId) ?? parent, frameId, depth);
  } catch {
    return [{ depth, kind: "other", text: "(still loading)", words: "" }];
  }
}

function nameOf(node: Node): string {
  return String(node.name?.value ?? "").trim();
}

function property(node: Node, name: string): unknown {
  return node.properties?.find((each) => each.name === name)?.value.value;
}

function related(node: Node, name: string): (number | undefined)[] {
  const nodes = node.properties?.find((each) => each.name === name)?.value.relatedNodes ?? [];
  return nodes.map(({ backendDOMNodeId }) => backendDOMNodeId);
}

function stateOf(node: Node): string {
  const states = STATES.filter((name) => ![undefined, false, "false"].includes(property(node, name) as never));
  const value = node.value?.value ?? "";
  return ["", ...(value === "" ? [] : [`= ${JSON.stringify(value)}`]), ...states].join(" ");
}

function listOptions(options: Node[]): string {
  if (options.length === 0) return "";
  const more = options.length > MAX_OPTIONS ? ` and ${options.length - MAX_OPTIONS} more` : "";
  return ` of ${JSON.stringify(options.slice(0, MAX_OPTIONS).map(nameOf))}${more}`;
}
