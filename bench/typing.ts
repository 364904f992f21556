import type { Driver } from "../test/drivers/index.ts";
import type { Terminal } from "../test/rig/index.ts";
import { timed } from "./report.ts";

/** No TUI draws this by itself. */
const PROBE = "}";
const RETYPE_MS = 25;
/** Long enough for a TUI to finish drawing, and to stop taking keys for a paste. */
export const SETTLE_MS = 300;

/**
 * The time from `start` until a typed character shows in the harness's composer. A bare harness and the peer drop
 * early keys, so the character is typed once the composer shows, and again until it is there.
 */
export async function untilTyped(driver: Driver, start: () => Terminal): Promise<number> {
  let terminal: Terminal;
  const elapsed = await timed(async () => {
    terminal = start();
    await terminal.waitFor(driver.isShown);
    terminal.type(PROBE);
    const retype = setInterval(() => terminal.type(PROBE), RETYPE_MS);
    await terminal.waitFor(PROBE).finally(() => clearInterval(retype));
  });
  await erase(terminal);
  return elapsed;
}

/** The same where no key is lost: `keys` and the character go together. */
export async function untilEchoed(driver: Driver, terminal: Terminal, keys = ""): Promise<number> {
  const elapsed = await timed(async () => {
    terminal.type(keys + PROBE);
    await terminal.waitFor((screen) => screen.includes(PROBE) && driver.isShown(screen));
  });
  await erase(terminal);
  return elapsed;
}

async function erase(terminal: Terminal): Promise<void> {
  await Bun.sleep(SETTLE_MS);
  terminal.press("ctrl+u");
  await terminal.waitForGone(PROBE);
  await Bun.sleep(SETTLE_MS);
}
