import { join } from "node:path";
import { OBSWebSocket } from "obs-websocket-js/json";
import { eventually, type Rig } from "../../rig/index.ts";

export const PASSWORD = "rig-password";

/** Starts OBS on the rig's display, with a tiny canvas. Returns a client of the test's own, and the port. */
export async function startObs(rig: Rig): Promise<{ obs: OBSWebSocket; port: number }> {
  const port = freePort();
  const folder = join(rig.home, ".config/obs-studio");
  await writeIni(join(folder, "global.ini"), {
    General: { FirstRun: true, EnableAutoUpdates: false, ConfirmOnExit: false },
    Basic: { Profile: "Rig", ProfileDir: "Rig" },
    BasicWindow: { PreviewEnabled: false },
    OBSWebSocket: {
      FirstLoad: false,
      ServerEnabled: true,
      ServerPort: port,
      AuthRequired: true,
      ServerPassword: PASSWORD,
    },
  });
  await writeIni(join(folder, "basic/profiles/Rig/basic.ini"), {
    General: { Name: "Rig" },
    Video: { BaseCX: 320, BaseCY: 180, OutputCX: 320, OutputCY: 180, FPSType: 1, FPSInt: 10 },
    SimpleOutput: { FilePath: rig.tmp, RecFormat: "mkv", Preset: "ultrafast" },
  });
  const program = rig.spawn(["obs", "--multi", "--disable-missing-files-check"]);
  await program.waitFor("Switched to scene");
  const obs = new OBSWebSocket();
  await eventually(() => obs.connect(`ws://127.0.0.1:${port}`, PASSWORD).catch(() => false));
  return { obs, port };
}

function writeIni(path: string, sections: Record<string, object>): Promise<number> {
  const lines = Object.entries(sections).flatMap(([name, values]) => [
    `[${name}]`,
    ...Object.entries(values).map((entry) => entry.join("=")),
  ]);
  return Bun.write(path, `${lines.join("\n")}\n`);
}

export function freePort(): number {
  using listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return listener.port;
}
