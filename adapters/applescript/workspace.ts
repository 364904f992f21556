// NSWorkspace answers without Apple Events, so these scripts need no permission and open no application.
import * as z from "zod";
import { runScript } from "../shared/osascript.ts";

const SECONDS = 15;

const OPEN_APPLICATIONS = `ObjC.import("AppKit");
function run() {
  const workspace = $.NSWorkspace.sharedWorkspace;
  const describe = (app) => ({ name: app.localizedName.js, bundleId: app.bundleIdentifier.js });
  const inDock = workspace.runningApplications.js.filter((app) => Number(app.activationPolicy) === 0);
  return JSON.stringify({ front: describe(workspace.frontmostApplication), open: inDock.map(describe) });
}`;

const BUNDLE_PATH = `ObjC.import("AppKit");
function run([name]) {
  const workspace = $.NSWorkspace.sharedWorkspace;
  return workspace.fullPathForApplication(name).js || workspace.absolutePathForAppBundleWithIdentifier(name).js || "";
}`;

const application = z.object({ name: z.string().optional(), bundleId: z.string().optional() });

export async function openApplications(signal: AbortSignal) {
  const json = await runScript(OPEN_APPLICATIONS, { language: "JavaScript", seconds: SECONDS, signal });
  return z.object({ front: application, open: z.array(application) }).parse(JSON.parse(json));
}

export async function bundlePathOf(name: string, signal: AbortSignal): Promise<string> {
  const path = await runScript(BUNDLE_PATH, { language: "JavaScript", args: [name], seconds: SECONDS, signal });
  if (!path) throw new Error(`No application is called ${name}. Use the name that Finder shows, or a bundle id.`);
  return path;
}
