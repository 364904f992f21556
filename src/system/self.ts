import { join } from "node:path";

const isCompiled = Bun.main.startsWith("/$bunfs/");

/** The command that starts another Relay. */
export function selfCommand(): string[] {
  return isCompiled ? [process.execPath] : [process.execPath, "--no-env-file", "--config=/dev/null", Bun.main];
}

/** What that command has to read. */
export function selfFiles(): string[] {
  return isCompiled ? [process.execPath] : [process.execPath, join(import.meta.dir, "../..")];
}
