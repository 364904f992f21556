import { expect, test } from "bun:test";
import { manifestChanges } from "../../src/adapter/generator/changes.ts";
import { narrow, parsePlan, reviewOf } from "../../src/adapter/generator/plan.ts";
import { manifestSchema } from "../../src/adapter/manifest.ts";
import { permissionsOf } from "../../src/adapter/review.ts";

const tools = [
  { name: "list", kind: "observe", description: "Lists ```mail```." },
  { name: "send", kind: "act", irreversible: true, description: "Sends." },
];
const mail = (rest: object = {}) => manifestSchema.parse({ name: "mail", description: "Mail.", tools, ...rest });

test("a plan is the last JSON block of a reply, or its bare JSON", () => {
  const json = JSON.stringify(mail(), null, 2);
  for (const reply of [`\`\`\`json\n{}\n\`\`\`\nOr {rather}:\n\`\`\`json\n${json}\n\`\`\`\nDone.`, `Plan: ${json}.`]) {
    expect(parsePlan(reply, "mail")).toEqual({ manifest: mail() });
  }
  expect(parsePlan("Which mail program?", "mail")).toEqual({ problem: "The reply holds no manifest." });
  expect(parsePlan(json, "post")).toEqual({ problem: `The plan's name must be "post".` });
});

test("any one permission can be dropped, and nothing else goes with it", () => {
  const lists = { read: ["/a", "/a", "/b"], write: ["/a"], ports: [2000, 3000], hosts: ["example.com"] };
  const needs = { ...lists, desktop: true, sessionBus: true, appleEvents: true, turns: "write" };
  const plan = mail({ needs, dependencies: { imap: "1.0.0" }, resident: true });
  const all = permissionsOf(plan);
  for (const sentence of all) {
    expect(permissionsOf(narrow(plan, { permissions: [sentence] }))).toEqual(all.filter((each) => each !== sentence));
  }
  expect(narrow(plan, { permissions: all, tools: ["send"] })).toEqual(mail({ tools: tools.slice(0, 1) }));
  expect(() => narrow(plan, { tools: ["list", "send"] })).toThrow("at least one tool");
  expect(() => narrow(plan, { permissions: ["Fly."] })).toThrow('no "Fly." to drop');
});

test("a path from which programs start is called full control", () => {
  const isFull = (needs: object) => reviewOf(mail({ needs }), undefined).permissions[0]?.isFullControl;
  for (const path of ["/", "~", "~/.config", "~/Mail/../.zshrc", "~/.ssh/config"]) {
    expect(isFull({ write: [path] })).toBe(true);
  }
  expect(isFull({ read: ["/run"] })).toBe(true);
  expect([isFull({ write: ["~/.config/mail"] }), isFull({ read: ["~/.zshrc"] })]).toEqual([false, false]);
});

test("a tool that stops asking, and a permission that goes, are both named", () => {
  const after = mail({ tools: [{ ...tools[1], irreversible: false }] });
  expect(manifestChanges(mail({ needs: { ports: [2000] } }), after)).toEqual([
    'Changes the tool send from "irreversible" to "acts". It will run without your yes.',
    "Removes the tool list.",
    "No longer needed: Connect to port 2000 on this machine.",
  ]);
});
